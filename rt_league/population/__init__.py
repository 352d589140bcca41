"""The populations: matchmaking, the payoff table, the meta-solver and the curriculum."""
