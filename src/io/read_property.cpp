// A property from a file. Every process reads it for itself.

#include "dualgraph/files.hpp"
#include "io/containers/input_file.hpp"
#include "io/containers/refuse.hpp"
#include "io/domains/domain_file.hpp"
#include "parallel/job.hpp"

namespace dualgraph {

Property read_property(const std::filesystem::path& file, const Network& network,
                       const Context& context) {
  return processes_of(context).together([&] {
    return about(file.string(), [&] {
      if (kind_of(file) != FileKind::other) {
        refuse("is not a property: expected VNN-LIB");
      }
      Property property = parse_vnnlib_property(read_text(file, most_text_bytes), network);
      property.files = {file};
      return property;
    });
  });
}

}  // namespace dualgraph
