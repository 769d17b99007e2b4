"""The prover for claims with matrices, functions, quantifiers or lines of proof. It reduces them to scalars."""
