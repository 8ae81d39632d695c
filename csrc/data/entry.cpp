#include "data/entry.h"

#include <map>

#include "data/complex.h"

namespace pleat {
namespace {

/// A member with no alignment and no templates.
ChainFiles bare(ChainFiles member) {
  member.alignments.clear();
  member.templates.reset();
  return member;
}

Example load_proteins(const ChainFiles& entry) {
  std::vector<Example> chains;
  std::map<std::string, std::vector<size_t>> entities;  // By sequence
  for (const ChainFiles& member : entry.members) {
    chains.push_back(bare(member).load());
    entities[chains.back().alignment.query].push_back(chains.size() - 1);
  }
  std::vector<bio::Alignment> pairing(chains.size());
  for (const auto& [sequence, copies] : entities) {
    ChainFiles files = entry.members[copies.front()];
    for (const size_t copy : copies) {
      files.complete_with(entry.members[copy]);
    }
    const Example& first = chains[copies.front()] = files.load();
    for (const size_t copy : std::span(copies).subspan(1)) {
      chains[copy].templates = first.templates;
    }
    if (files.pairing && entities.size() > 1) {
      ChainFiles to_pair = bare(files);
      to_pair.alignments = {*files.pairing};
      pairing[copies.front()] = to_pair.load().alignment;
    }
  }
  return join_chains(entry.id, chains, pairing);
}

}  // namespace

Example load_entry(const ChainFiles& entry) {
  Example example = entry.members.empty() ? Example{entry.id} : load_proteins(entry);
  if (entry.has_assembly) {
    example.assembly = load_assembly(entry.structure);
  }
  return example;
}

}  // namespace pleat
