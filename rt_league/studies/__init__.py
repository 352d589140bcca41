"""Studies: variants of a config, each trained from several seeds, on Ray Tune."""
