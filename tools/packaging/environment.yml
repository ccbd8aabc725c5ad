# For users without root: micromamba create -f tools/packaging/environment.yml
name: dualgraph
channels:
  - conda-forge
  - nodefaults
dependencies:
  # The program
  - c-compiler
  - cxx-compiler
  - cmake
  - make
  - pkg-config
  - openmpi
  - hdf5=*=mpi_openmpi*
  - coin-or-clp
  - eigen
  - fmt
  - gmp
  - libboost-devel
  - libdeflate
  - libiconv
  - libonnx
  - libprotobuf
  - libzip
  - nanoflann
  - nlohmann_json
  - zlib
  # The Python package
  - python
  - pybind11
  - pip
  - setuptools
  - h5py
  - matplotlib-base
  - plotly
  - scipy
