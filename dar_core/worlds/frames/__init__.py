"""Frames that a real camera recorded: reading them, checking them, and finding their floor."""
