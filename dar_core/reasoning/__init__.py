"""From a partial map to a goal: biases, belief and goal choice."""
