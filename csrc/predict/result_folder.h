#pragma once

#include <cstdio>
#include <memory>

#include "predict/candidate.h"
#include "predict/provenance.h"

namespace pleat {

/// A set of weights, with the settings that it is run under.
struct Origin {
  Path weights;  ///< As typed. It names folders, and is no part of the identity.
  Provenance provenance;
};

/// What a job wants in one target's folder: the models of each origin with each seed.
struct Request {
  std::string name;
  uint64_t input;  ///< A digest
  std::span<const Origin> origins;
  std::vector<int64_t> seeds;
  std::string extension = ".cif";  ///< Of structures
  bool relaxed = false;            ///< Whether the best is wanted relaxed too
};

/// Writes the relaxed form of a model.
using Relaxer = std::function<void(const Path& model, const Path& relaxed)>;

/// A target's results. Each model has a folder under models/, and counts from when job.json lists
/// it. The files of the best are linked at the top. A job may be killed at any point.
class ResultFolder {
 public:
  struct Entry {
    std::string folder;   ///< Within this one
    std::string weights;  ///< As typed
    std::string origin;   ///< A key of Record::origins
    int64_t seed;
    Scores scores;
  };

  /// The content of job.json.
  struct Record {
    uint64_t input = 0;
    bool is_computing = false;  ///< Stays true if the job is killed
    bool is_ranked = false;     ///< Whether the top has the files of the first model
    std::vector<Entry> models;
    std::map<std::string, Provenance> origins;
  };

  /// Only reads. It is an InputError if `path` holds a result that is not among those requested.
  /// `request` must outlive this object.
  ResultFolder(Path path, const Request& request);

  /// The digest of the input whose models `path` holds, if it holds any.
  static std::optional<uint64_t> input_of(const Path& path);

  /// Those of the requested seeds that have no model of `origin` yet, once each.
  std::vector<int64_t> missing_seeds(const Origin& origin) const;
  bool is_begun() const { return std::filesystem::exists(path_); }
  bool has_any() const { return !record_.models.empty(); }
  /// Whether nothing that was requested is left to do.
  bool is_finished() const;
  bool was_interrupted() const { return record_.is_computing; }

  /// Of a ranked folder.
  const Scores& best_scores() const { return record_.models.front().scores; }
  Path best_model() const { return path_ / model_file(); }

  /// Takes the folder from other processes for as long as this object lives, and reads it again.
  /// Without `waits`, it is false if another has it. The functions below need it.
  bool lock(bool waits);

  /// Stores what `predict` returns, as the models of this origin and seed.
  void add(const Origin& origin, int64_t seed,
           const std::function<std::vector<Candidate>()>& predict);
  /// Writes ranking.json and links the best model's files, unless that has been done.
  void rank();
  /// Adds the best model's relaxed form, unless it is there.
  void relax(const Relaxer& relaxer);

 private:
  std::string model_file() const { return "model" + request_.extension; }
  std::string relaxed_file() const { return "relaxed" + request_.extension; }
  /// The names of a model's files, with that of the structure last.
  std::vector<std::string> linked_files() const;
  bool shows_best() const;

  void read();
  void forget_deleted_models();
  void require_only_links() const;
  std::string free_folder(const Origin& origin, int64_t seed, std::string_view sample) const;
  void write_ranking() const;
  void save() const;

  Path path_;
  const Request& request_;
  Record record_;
  std::unique_ptr<FILE, int (*)(FILE*)> lock_{nullptr, std::fclose};
};

}  // namespace pleat
