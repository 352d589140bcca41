"""The graph network, and the policy that plays with it."""
