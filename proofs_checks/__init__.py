"""Whether a claim holds. Internal: programs should import `bounds`."""
