#include <dualgraph/dualgraph.hpp>
#include <iostream>

int main() try {
  namespace dg = dualgraph;

  const dg::Context context;
  dg::ProblemOptions options;
  options.network = "moons.onnx";
  dg::Problem problem = dg::read_problem(options, context);
  problem.domain.lower = {-2, -1.5};
  problem.domain.upper = {3, 2};

  std::cout << dg::build(problem, {.store = dg::file_store("graph.h5")}, context).regions << '\n';
  std::cout << dg::find_range(problem, {}, context).upper[0] << '\n';
} catch (const dualgraph::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
