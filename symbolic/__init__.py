"""What a claim says. Internal: programs should import `bounds`."""
