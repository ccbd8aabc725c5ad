// An HDF5 file that all processes write. Rank 0 alone makes its groups, attributes and small
// datasets, and claims the disk space. The processes then open it together and fill in the rest.
#include <fcntl.h>
#include <fmt/format.h>

#include "core/about.hpp"
#include "core/overloaded.hpp"
#include "dualgraph/files.hpp"
#include "io/hdf5/hdf5.hpp"
#include "parallel/job.hpp"
#include "results/format.hpp"
#include "results/sink.hpp"
#include "system/output_file.hpp"

namespace dualgraph {
namespace {

constexpr std::uint64_t metadata_allowance = 1 << 15;

/// Open MPI's own MPI-IO aborts on a long path, and ROMIO reads what precedes a ':' as a driver.
bool is_unsafe_for_mpi_io(const std::string& path) {
  return path.size() > 200 || path.find(':') != std::string::npos;
}

void store_attributes(const hdf5::Object& object, const Schema& schema) {
  for (const auto& attribute : schema.attributes) {
    const std::string& name = attribute.first;
    std::visit(Overloaded{[&](const Schema::Text& text) {
                            text.is_remark ? object.set_remark(name, text.text)
                                           : object.set_text(name, text.text);
                          },
                          [&](double value) { object.set_real(name, value); },
                          [&](std::size_t count) { object.set_count(name, count); },
                          [&](const Shape& counts) { object.set_counts(name, counts); }},
               attribute.second);
  }
}

void store_group(const hdf5::Group& group, const Schema& schema) {
  store_attributes(group, schema);
  for (const auto& [name, member] : schema.members) {
    if (!member.table) {
      store_group(group.add_group(name), member);
      continue;
    }
    const auto& [type, shape, bytes, is_compressed] = *member.table;
    hdf5::Dataset dataset = is_compressed ? group.add_compressed(name, shape[0], shape[1])
                                          : group.add_dataset(name, type, shape);
    store_attributes(dataset, member);
    if (bytes) {
      dataset.write({type, bytes->data(), size_of(shape)});
    }
    dataset.close();
  }
}

class FileSink final : public Sink {
 public:
  /// Nothing stays on the disk before `create`, so a job that is killed until then leaves no trace.
  FileSink(const Team& processes, std::filesystem::path file,
           const std::vector<std::filesystem::path>& inputs)
      : processes_(processes), name_(std::move(file)) {
    on_root<InputError>([&] {
      target_ = resolve_output(name_, inputs);
      claim(0);
    });
    attempt<InputError>([&] {
      if (!exists(from_root(pending_ ? pending_->path() : ""))) {
        throw Error("its directory is not on a file system that all ranks share");
      }
    });
    pending_.reset();
  }

  ~FileSink() override {
    const auto lock = hdf5::lock();
    file_.reset();
  }

  void require_room(std::uint64_t bytes) override {
    on_root([&] { claim(bytes); });
    pending_.reset();
  }

  void create(Schema schema) override {
    const auto lock = hdf5::lock();
    on_root([&] {
      pending_.emplace(target_);
      // Neither HDF5 nor MPI-IO recovers well from a full disk, so they are kept from meeting one.
      pending_->require_room(schema.bytes() + metadata_allowance);
      hdf5::Group file = hdf5::create_file(pending_->path());
      store_group(file, schema);
      file.close();
      pending_->reserve(file_size(pending_->path()));
    });
    std::filesystem::path path = from_root(pending_ ? pending_->path() : "");
    attempt([&] {
      if (processes_.size() > 1 && is_unsafe_for_mpi_io(path)) {
        directory_.emplace(path.parent_path(), O_PATH | O_DIRECTORY);
        path = fmt::format("/proc/self/fd/{}", directory_->get()) / path.filename();
      }
    });
    attempt([&] { file_.emplace(hdf5::open_to_fill(processes_, path)); });
  }

  void write(const std::string& dataset, std::span<const RowRange> ranges, Values values) override {
    const auto lock = hdf5::lock();
    attempt([&] {
      hdf5::Dataset opened = processes_.together([&] { return file_.value().dataset(dataset); });
      opened.write(processes_, ranges, values);
      opened.close();
    });
  }

  Datasets commit() override {
    attempt([&] {
      const auto lock = hdf5::lock();
      file_.value().close();
    });
    on_root([&] { pending_->commit(); });
    return {};
  }

  void sync() override {
    // Each machine caches what its own ranks wrote.
    attempt([&] { Descriptor(from_root(target_), O_WRONLY).sync(); });
    on_root([&] { sync_folder(target_.parent_path()); });
  }

 private:
  /// Runs a collective step, and names the file in its failure.
  template <class Failure = Error>
  void attempt(const std::function<void()>& step) const {
    about<Failure>("cannot write " + name_.string(), [&] { processes_.together(step); });
  }

  template <class Failure = Error>
  void on_root(const std::function<void()>& step) const {
    attempt<Failure>(processes_.is_root() ? step : [] {});
  }

  /// Makes a pending file of that size. Only claiming its blocks shows whether a quota allows it.
  void claim(std::uint64_t bytes) {
    pending_.emplace(target_);
    pending_->require_room(bytes + metadata_allowance);
    pending_->reserve(bytes + metadata_allowance);
  }

  [[nodiscard]] std::filesystem::path from_root(std::string path) const {
    processes_.broadcast(path);
    return path;
  }

  const Team& processes_;
  std::filesystem::path name_;
  std::filesystem::path target_;        ///< on rank 0
  std::optional<PendingFile> pending_;  ///< on rank 0
  std::optional<Descriptor> directory_;
  std::optional<hdf5::Group> file_;
};

}  // namespace

Store file_store(const std::filesystem::path& file) {
  const auto open = [file](const Team& processes,
                           const std::vector<std::filesystem::path>& inputs) {
    return std::make_unique<FileSink>(processes, file, inputs);
  };
  return {open, file};
}

void save(const Datasets& datasets, const std::filesystem::path& file, const Context& context) {
  const Schema* schema = schema_in_memory(datasets);
  if (schema == nullptr || !result_kind(datasets)) {
    throw InputError(
        fmt::format("cannot write {}: only a whole result in memory can be saved", file.string()));
  }
  run_on_team(context, 1, [&](const Job& job) {
    FileSink sink(job.ranks(), file, {});
    sink.create(*schema);
    job.announce("saving");
    sink.commit();
  });
}

}  // namespace dualgraph
