#include <mpi.h>

#include <dualgraph/build.hpp>
#include <iostream>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int status = 0;
  try {
    dualgraph::BuildOptions options;
    options.network = argc > 1 ? argv[1] : "network.npz";
    options.count_only = true;
    std::cout << dualgraph::build(options, MPI_COMM_WORLD).regions << '\n';
  } catch (const dualgraph::Error& error) {
    std::cerr << error.what() << '\n';
    status = 1;
  }
  MPI_Finalize();
  return status;
}
