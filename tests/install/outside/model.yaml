parameters:
  packer: build/packer
aggregates:
  orders: {type: source, params: {times: [10, 30]}}
  packer: {command: $packer, type: packer}
  van: {command: $packer, type: van}
links:
  - orders.out -> packer.in
  - packer.out -> van.in
