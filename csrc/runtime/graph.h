#pragma once

#include <functional>
#include <memory>

namespace pleat {

/// Records the GPU work of a function once, to launch it again with no work on the host. The
/// function must read and write the same tensors each time, and never wait for the device.
class GraphRecorder {
 public:
  using Work = std::function<void()>;

  virtual ~GraphRecorder() = default;

  /// Runs `work` at once, on the stream that will record it, so that libraries set themselves up.
  virtual void warm_up(const Work& work) = 0;
  /// Returns the replay of `work`, without running it. All replays share their working memory.
  virtual Work record(const Work& work) = 0;
};

/// The recorder of CUDA graphs, or null in the CPU build.
std::unique_ptr<GraphRecorder> make_graph_recorder();

}  // namespace pleat
