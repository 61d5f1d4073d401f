"""Common sense about which objects go together, and what it predicts at a frontier."""
