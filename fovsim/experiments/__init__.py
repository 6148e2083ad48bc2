"""Episodes, trials, training sets, statistics and reports."""
