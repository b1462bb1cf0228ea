"""Sequential decisions: MDPs, POMDPs and bandits, in which actions shape what follows."""
