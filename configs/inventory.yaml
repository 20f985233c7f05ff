# The (s, S) inventory of Law and Kelton, Simulation Modeling and Analysis. The mean of store.cost is the
# book's 126.61. With --set top=60 --set state=1139442894 it is the book's 122.74.
clock:
  unit: 30 d  # A month.
  until: 120
parameters:
  reorder: 20
  top: 40
  state: 1973272912
aggregates:
  store:
    command: aggsim-example-inventory
    params:
      reorder: $reorder
      top: $top
      state: $state
