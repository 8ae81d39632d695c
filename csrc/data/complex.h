#pragma once

#include "data/example.h"

/// Complexes as AlphaFold-Multimer's pipeline makes them (Evans et al. 2021, section 2.1).
namespace pleat {

/// Lays single chains end to end, in the order given. Chains of one sequence are an entity, and
/// share the alignments of the first of them; each keeps its own templates. The complex has a
/// structure if all chains have one, and their ids are then the structures'; else A, B, ...
///
/// Rows are paired by species, from `pairing`, which is empty or has an alignment for each chain.
/// Where it has none or an empty one, the chain's own alignment serves. The paired rows come first,
/// and then each entity's other rows, with gaps for the other entities.
Example join_chains(std::string name, std::span<const Example> chains,
                    std::span<const bio::Alignment> pairing = {});

/// What an alignment file describes: the complex of ColabFold's A3M with a first line such as
/// "#8,6<TAB>2,1", which gives lengths and copies, or else one chain. Paired rows stay as they are.
Example read_example(std::string name, const Path& alignment_file);

/// Gives a complex the templates of its chains, [chain][template]. A chain that has fewer than
/// another is filled up with alanines that have no atoms, as in DeepMind's code.
void set_templates(Example& complex, std::span<const std::vector<bio::Template>> by_chain);

/// The id of a chain that has none of its own: A to Z, then AA, BA, ...
std::string chain_letters(int64_t index);

}  // namespace pleat
