"""The agent, from depth images to actions, and the episodes in which it is scored."""
