"""The peers: z3 and cvc5, given claims as SMT-LIB."""
