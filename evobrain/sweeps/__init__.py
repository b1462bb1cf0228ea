"""Many runs of one study over a grid: planned, shared among workers, saved and summarised."""
