"""Who plays whom and how they learn: networks, rollouts, matchmaking, the payoff table and runs."""
