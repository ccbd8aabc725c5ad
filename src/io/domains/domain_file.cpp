#include "io/domains/domain_file.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "io/containers/input_file.hpp"
#include "io/containers/json.hpp"
#include "io/containers/npy.hpp"
#include "io/containers/refuse.hpp"
#include "io/data/stored_data.hpp"
#include "io/hdf5/listing.hpp"
#include "io/results/file_datasets.hpp"
#include "results/format.hpp"
#include "results/stored_problem.hpp"

namespace dualgraph {
namespace {

Domain from_half_spaces(const Array& normals, const Array& offsets, std::size_t inputs) {
  const std::size_t rows = offsets.values.size();
  const bool is_lone_row = rows == 1 && normals.shape == Shape{inputs};
  if (normals.shape != Shape{rows, inputs} && !is_lone_row) {
    refuse("A has the shape {}, but {} values of b and {} inputs need {}", describe(normals.shape),
           rows, inputs, describe(Shape{rows, inputs}));
  }
  Domain domain = Domain::unbounded(inputs);
  for (std::size_t row = 0; row < rows; ++row) {
    const auto normal = std::span(normals.values).subspan(row * inputs, inputs);
    cut(domain, {{normal.begin(), normal.end()}, offsets.values[row]});
  }
  return domain;
}

[[noreturn]] void refuse_other_array(const std::string& name) {
  refuse("has an array '{}'; half-spaces have only A and b", name);
}

Domain npz_domain(const ZipArchive& archive, std::size_t inputs) {
  for (const std::string& name : array_names(archive)) {
    if (name != "A" && name != "b") {
      refuse_other_array(name);
    }
  }
  return from_half_spaces(read_npz_array(archive, "A"), read_npz_array(archive, "b"), inputs);
}

/// Whether solvers of linear programs use this name for bounds or equations.
bool names_constraints(const std::string& name) {
  return is_listed("lower upper lb ub lo hi low high box bounds aeq beq a_eq b_eq",
                   lower_case(name));
}

/// An HDF5 file often holds more than one thing, so other arrays get only a note.
std::vector<std::string> notices_on_other_arrays(hdf5::LinkedFile& file) {
  std::vector<std::string> others;
  for (const hdf5::Entry& entry : file.entries()) {
    if (names_constraints(entry.path)) {
      refuse_other_array(entry.path);
    }
    if (entry.path != "A" && entry.path != "b") {
      others.push_back(entry.path);
    }
  }
  if (others.empty()) {
    return {};
  }
  return {fmt::format("only A and b of the domain file are read, and not '{}'{}", others[0],
                      others.size() > 1 ? fmt::format(" or {} more", others.size() - 1) : "")};
}

LoadedDomain hdf5_domain(const std::filesystem::path& path, std::size_t inputs) {
  hdf5::LinkedFile file(path);
  if (file.has("domain") && file.has("network")) {
    return {load_domain(datasets_of(file.group("domain")), inputs), {}};
  }
  const auto read = [&](const std::string& name) {
    if (!file.has(name)) {
      refuse("has no array '{}'; half-spaces need A and b", name);
    }
    return about(fmt::format("array '{}'", name), [&] {
      const PackedArray packed = read_hdf5_array(file, name);
      Array array{packed.shape, {}};
      packed.decode(0, size_of(packed.shape), array.values);
      return array;
    });
  };
  const Array normals = read("A");
  LoadedDomain loaded{from_half_spaces(normals, read("b"), inputs), {}};
  if (!result_kind(datasets_of(file.group(".")))) {
    loaded.notices = notices_on_other_arrays(file);
  }
  loaded.linked_files = file.files();
  return loaded;
}

Domain json_domain(const Json& json, std::size_t inputs) {
  json.allow_only({"A", "b", "name", "comment"});
  return from_half_spaces(json.at("A").array(), json.at("b").array(), inputs);
}

LoadedDomain domain_by_content(const std::filesystem::path& file, std::size_t inputs,
                               std::optional<std::size_t> branch) {
  const FileKind kind = kind_of(file);
  if (kind == FileKind::old_matlab) {
    refuse("is a MATLAB file of a version before 7.3; save A and b with -v7.3");
  }
  if (kind == FileKind::npy) {
    refuse("holds one array; save the half-spaces with numpy.savez(file, A=A, b=b)");
  }
  const bool is_text = kind != FileKind::zip && kind != FileKind::hdf5;
  const std::string text = is_text ? read_text(file, most_text_bytes) : "";
  if (is_text && !looks_like_json(text)) {
    return parse_vnnlib(text, inputs, branch);
  }
  if (branch) {
    refuse("has no branches; `domain_branch` is for VNN-LIB files");
  }
  if (is_text) {
    return {json_domain(parse_json(text), inputs), {}};
  }
  return kind == FileKind::zip ? LoadedDomain{npz_domain(ZipArchive(file), inputs), {}}
                               : hdf5_domain(file, inputs);
}

}  // namespace

void require_same_layout(const Shape& declared, const Shape& input) {
  const auto long_axes = [](Shape shape) {
    std::erase(shape, 1);
    return shape;
  };
  if (long_axes(declared).size() > 1 && long_axes(input).size() > 1 &&
      long_axes(declared) != long_axes(input)) {
    throw InputError(fmt::format("declares an input of the shape {}, but the network's is {}",
                                 describe(declared), describe(input)));
  }
}

LoadedDomain load_domain_file(const std::filesystem::path& file, std::size_t inputs,
                              std::optional<std::size_t> branch) {
  return about(file.string(), [&] {
    LoadedDomain loaded = domain_by_content(file, inputs, branch);
    check_domain(loaded.domain, inputs);
    return loaded;
  });
}

}  // namespace dualgraph
