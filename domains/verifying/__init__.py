"""The Verifier's first step: the hard conditions on a typed diff, and the questions that they leave."""
