#include "io/domains/domain_file.hpp"

#include <fmt/format.h>

#include "io/domains/vnnlib.hpp"
#include "io/input_file.hpp"
#include "io/json.hpp"
#include "io/npy.hpp"
#include "io/stored_problem.hpp"

namespace dualgraph {
namespace {

Domain from_half_spaces(const Array& normals, const Array& offsets, std::size_t inputs) {
  const std::size_t rows = offsets.values.size();
  const bool is_lone_row = rows == 1 && normals.shape == Shape{inputs};
  if (normals.shape != Shape{rows, inputs} && !is_lone_row) {
    throw InputError(fmt::format("A has the shape {}, but {} values of b and {} inputs need {}",
                                 describe(normals.shape), rows, inputs,
                                 describe(Shape{rows, inputs})));
  }
  Domain domain = Domain::unbounded(inputs);
  for (std::size_t row = 0; row < rows; ++row) {
    const auto normal = std::span(normals.values).subspan(row * inputs, inputs);
    cut(domain, {{normal.begin(), normal.end()}, offsets.values[row]});
  }
  return domain;
}

Domain npz_domain(const ZipArchive& archive, std::size_t inputs) {
  for (const std::string& name : array_names(archive)) {
    if (name != "A" && name != "b") {
      throw InputError(fmt::format("has an array '{}'; half-spaces have only A and b", name));
    }
  }
  return from_half_spaces(read_npz_array(archive, "A"), read_npz_array(archive, "b"), inputs);
}

Domain hdf5_domain(const hdf5::Group& file, std::size_t inputs) {
  if (file.has("domain") && file.has("network")) {
    return load_domain(file.group("domain"), inputs);
  }
  const auto read = [&](const std::string& name) {
    const hdf5::Dataset dataset = file.dataset(name);
    return Array{dataset.shape(), dataset.read<double>()};
  };
  return from_half_spaces(read("A"), read("b"), inputs);
}

Domain json_domain(const Json& json, std::size_t inputs) {
  json.allow_only({"A", "b", "name", "comment"});
  return from_half_spaces(json.at("A").array(), json.at("b").array(), inputs);
}

LoadedDomain domain_by_content(const std::filesystem::path& file, std::size_t inputs,
                               std::optional<std::size_t> branch) {
  const FileKind kind = kind_of(file);
  const bool is_text = kind != FileKind::zip && kind != FileKind::hdf5;
  const std::string text = is_text ? read_text(file, most_text_bytes) : "";
  if (is_text && !looks_like_json(text)) {
    return parse_vnnlib(text, inputs, branch);
  }
  if (branch) {
    throw InputError("has no branches; --domain-branch is for VNN-LIB files");
  }
  if (is_text) {
    return {json_domain(parse_json(text), inputs), {}};
  }
  return {kind == FileKind::zip ? npz_domain(ZipArchive(file), inputs)
                                : hdf5_domain(hdf5::open_to_read(file), inputs),
          {}};
}

}  // namespace

LoadedDomain load_domain_file(const std::filesystem::path& file, std::size_t inputs,
                              std::optional<std::size_t> branch) {
  return about(file.string(), [&] {
    LoadedDomain loaded = domain_by_content(file, inputs, branch);
    check_domain(loaded.domain, inputs);
    return loaded;
  });
}

}  // namespace dualgraph
