"""What a claim evaluates to. Internal: programs should import `bounds`."""
