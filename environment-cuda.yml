# The CUDA build, which ./run picks on a machine with an NVIDIA GPU.
name: pleat-cuda
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libtorch=2.10.0=cuda130*
  - cuda-version=13.0
  - cuda-nvcc
  - cuda-cuobjdump
  - cuda-nvdisasm
  - cuda-cudart-dev
  - cuda-nvrtc-dev
  - cuda-nvtx-dev
  - libcublas-dev
  - libcusolver-dev
  - libcusparse-dev
  # The newest that nvcc takes.
  - gxx_linux-64=15
  - clangxx=22
  - llvm-openmp
  - lld
  - cmake>=4.4
  - ninja
  - ccache
  - cli11
  - fmt
  - gemmi
  - gtest
  - indicators
  - libhwy
  - libosqp
  - libzip
  - mimalloc
  - nlohmann_json
  - openmm>=8.6
  - openmpi
  - pugixml
  - yaml-cpp
  - zlib
