# Constraint generation with a loss-scaled margin, on about as many parameters as the papers have.
method: constraints
detail: coarse
constraints:
  rounds: 16
  lambda: 0.99
  ridge: 0.001
  loss:
    false_pair: 0.2
    missed_pair: 0.4
    length_power: 2
