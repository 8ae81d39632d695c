# Likelihood first, then constraint generation for the features that many structures have.
# On S-Full-Train and T-Full, this makes `--params learned`.
extends: rna_likelihood.yaml
method: both
constraints:
  rounds: 10
  lambda: 0.99
  ridge: 0.01
  rare_below: 200
  loss:
    false_pair: 0.25
    missed_pair: 0.5
    length_power: 2
