name: test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - uses: actions/checkout@v4
      - run: .ci/run

  # The library alone. CMake downloads its dependencies.
  others:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: cmake --preset portable -DVIRIAL_WERROR=OFF -DCMAKE_CXX_FLAGS_RELEASE=-O2 "-DCMAKE_POLICY_VERSION_MINIMUM=3.5"
      - run: cmake --build build/portable --config Release --parallel 3 --target kernel_tests library_tests science_tests
      - run: ctest --test-dir build/portable --build-config Release --output-on-failure -L _tests
