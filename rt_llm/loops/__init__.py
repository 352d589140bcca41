"""The training loops, as learners of the league's round."""
