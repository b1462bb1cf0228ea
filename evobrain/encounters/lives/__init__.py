"""Sampled fitness, growth rates, priors, and senses that are lost or coarsened."""
