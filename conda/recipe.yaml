# The CPU build as a conda package, for rattler-build and conda-forge: see docs/install.md.
context:
  git_url: ${{ env.get("PLEAT_GIT_URL", default="") }}

package:
  name: pleat
  version: 0.4.0

source:
  - if: git_url
    then:
      git: ${{ git_url }}
      rev: ${{ env.get("PLEAT_GIT_REV", default="HEAD") }}
    else:
      path: ..

build:
  number: 0
  script:
    # The compiler and the optimisation level are those of ./run, which the tests check.
    - >-
      cmake -B build -G Ninja -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG" -DCMAKE_LINKER_TYPE=LLD
      -DCMAKE_REQUIRE_FIND_PACKAGE_MPI=ON -DPLEAT_BUILD_TESTS=OFF
    - cmake --build build --parallel "$CPU_COUNT"
    - cmake --install build

requirements:
  build:
    - clangxx 22.*
    - libstdcxx-devel_linux-64 16.*
    - sysroot_linux-64 2.28.*
    - llvm-openmp
    - lld
    - cmake >=4.4
    - ninja
  host:
    - libtorch ==2.14.1 cpu_mkl*
    - llvm-openmp
    - cli11
    - fmt
    - gemmi
    - indicators
    - libhwy
    - libosqp
    - libstdcxx
    - libzip
    - mimalloc
    - nlohmann_json
    - openmm >=8.6
    - openmpi
    - pugixml
    - yaml-cpp
    - zlib
  run: # Beside those that the host's packages ask for themselves.
    - libtorch * cpu_mkl*
    - libgcc
    - ${{ pin_compatible("libstdcxx", lower_bound="x", upper_bound=None) }}
    - ${{ pin_compatible("openmm", upper_bound="x.x") }}
    # For find_package(Pleat).
    - indicators
    - nlohmann_json
    - zlib

tests:
  - script:
      - data=$PREFIX/share/pleat/examples/demo/data
      - export PLEAT_CACHE=$PWD/cache OMP_NUM_THREADS=1 OPENMM_CPU_THREADS=1
      - pleat train small data.root="$data" train.steps=1 --out run
      - pleat relax "$data/structures/1ejg_A.pdb.gz" --out relaxed.pdb --json >relaxed.json
      - if grep Reference relaxed.json; then exit 1; fi
      - >-
        cmake -S "$PREFIX/share/pleat/examples/contacts" -B example -G Ninja
        -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_CXX_COMPILER=clang++
      - cmake --build example
      - example/contacts "$data" epochs=1
    requirements:
      run:
        - clangxx 22.*
        - cmake >=4.4
        - ninja

about:
  summary: Trains, evaluates, runs and exports AlphaFold-class models
  description: >-
    The built-in Turner 1999 RNA parameters follow ViennaRNA's tables. Their terms ask for credit,
    forbid redistribution for a fee, and ask that ViennaRNA's authors be contacted before inclusion
    in a commercial product: see NOTICE.
  license: Apache-2.0 AND LicenseRef-ViennaRNA AND MIT AND BSD-3-Clause AND MPL-2.0
  license_file:
    - LICENSE
    - NOTICE
