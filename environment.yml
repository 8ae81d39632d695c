# The CPU build. ./run creates this environment in the user's cache folder.
name: pleat
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libtorch=2.10.0=cpu_mkl*
  - clangxx=22
  # clang-tidy reads the precompiled header, so it must be of the compiler's own build.
  - clang-tools=22
  - llvm-openmp
  - lld
  - cmake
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
  - openmm
  - openmpi
  - pugixml
  - yaml-cpp
  - zlib
