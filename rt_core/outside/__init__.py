"""Games from outside: plain classes, and the games of OpenSpiel and PettingZoo, which are wrapped as such classes."""
