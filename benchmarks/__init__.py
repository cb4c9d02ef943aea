"""Speed, as ratios to baselines in the same run. Run it with `make bench` on an idle machine."""
