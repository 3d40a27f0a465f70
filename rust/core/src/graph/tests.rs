use super::*;
use crate::space::dna;

fn graphs() -> Vec<Graph> {
    let plain = [vec![2; 19], vec![3; 12], vec![4, 5, 2, 7, 1, 3, 20, 4, 11, 3], vec![2, 300, 300, 2]];
    let spaces = plain.into_iter().map(|radices| Space::new(radices).unwrap()).chain([dna(9, true, false, false)]);
    spaces.map(|space| Graph::new(space).unwrap()).collect()
}

#[test]
fn no_load_of_a_tile_touches_another_tile_of_its_group() {
    let mut shared_groups = 0;
    let with_gaps = Graph::new(Space::new(vec![4; 10]).unwrap()).unwrap().with_gaps();
    for graph in graphs().into_iter().chain([with_gaps]) {
        let groups = graph.independent_tiles(4);
        shared_groups += groups.iter().filter(|tiles| tiles.len() > 1).count();
        assert_eq!(groups.iter().flatten().map(Range::len).sum::<usize>(), graph.blocks());
        let mut cursor = Cursor::new(&graph);
        for tiles in groups {
            let mut writer = vec![None; graph.padded_size()];
            for (number, tile) in tiles.iter().enumerate() {
                tile.clone().for_each(|block| writer[graph.block_start(block)..][..LANES].fill(Some(number)));
            }
            for (number, tile) in tiles.into_iter().enumerate() {
                for block in tile.filter(|&block| graph.letters_of(graph.block_start(block)).is_some()) {
                    cursor.seek(block);
                    for start in cursor.loads() {
                        for genotype in [start, start + LANES as isize - 1] {
                            let owner = writer.get(genotype as usize).copied().flatten();
                            assert!(owner.is_none_or(|owner| owner == number), "{:?}", graph.space.radices());
                        }
                    }
                }
            }
        }
    }
    assert!(shared_groups > 10);
}

#[test]
fn every_load_stays_within_the_margins() {
    for graph in graphs() {
        let (mut cursor, margin) = (Cursor::new(&graph), graph.margin() as isize);
        for block in 0..graph.blocks() {
            cursor.seek(block);
            let last_start = (graph.padded_size() - LANES) as isize + margin;
            assert!(cursor.loads().all(|start| (-margin..=last_start).contains(&start)));
        }
    }
}

#[test]
fn a_cursor_finds_the_neighbours_that_the_space_defines() {
    for graph in graphs() {
        let (space, mut cursor) = (&graph.space, Cursor::new(&graph));
        let index = |letters: &[Letter]| {
            letters.iter().zip(space.radices()).fold(0, |index, (&letter, radix)| index * radix + usize::from(letter))
        };
        for block in (0..graph.blocks()).step_by(331) {
            cursor.seek(block);
            let (lane, mut letters) = (block % LANES, vec![0; space.loci()]);
            space.decode(cursor.start() + lane, &mut letters);
            let mut expected: Vec<_> = space.neighbours(&letters).chunks(space.loci()).map(index).collect();
            let (mut by_cursor, mut one_by_one) = (Vec::new(), Vec::new());
            cursor.for_each(|mutation| {
                by_cursor.extend((mutation.forbidden() >> lane & 1 == 0).then(|| mutation.neighbour(lane)));
            });
            graph.for_each_neighbour(cursor.start() + lane, |neighbour| one_by_one.push(neighbour));
            [&mut expected, &mut by_cursor, &mut one_by_one].into_iter().for_each(|found| found.sort_unstable());
            assert_eq!((&by_cursor, &one_by_one), (&expected, &expected));
            assert_eq!(cursor.degrees()[lane] as usize, expected.len());
        }
    }
}

#[test]
fn gaps_move_genotypes_apart_and_keep_their_order_and_neighbours() {
    let plain = || Graph::new(Space::new(vec![2, 3, 4, 4, 4, 4, 4, 4, 4, 4, 4, 4]).unwrap()).unwrap();
    let (plain, spread) = (plain(), plain().with_gaps());
    let places = Vec::from_iter((0..spread.size()).filter(|&place| spread.letters_of(place).is_some()));
    assert!(places.iter().map(|&place| spread.letters_of(place).unwrap()).eq(0..plain.size()));
    let gaps = Vec::from_iter(spread.gaps().into_iter().flatten());
    assert!(gaps.len() > 1000 && gaps.iter().all(|&place| spread.letters_of(place).is_none()));
    assert_eq!(gaps.len() + places.len(), spread.size());

    let mut cursor = Cursor::new(&spread);
    for genotype in (0..plain.size()).step_by(9973) {
        let (mut expected, mut one_by_one, mut by_cursor) = (Vec::new(), Vec::new(), Vec::new());
        plain.for_each_neighbour(genotype, |neighbour| expected.push(places[neighbour]));
        spread.for_each_neighbour(places[genotype], |neighbour| one_by_one.push(neighbour));
        cursor.seek(spread.block_of(places[genotype]));
        cursor.for_each(|mutation| by_cursor.push(mutation.neighbour(genotype % LANES)));
        assert_eq!(one_by_one, expected);
        by_cursor.sort_unstable();
        expected.sort_unstable();
        assert_eq!(by_cursor, expected);
    }
}
