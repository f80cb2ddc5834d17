"""`make bench`: ours beside the peers, as ratios within one run."""
