//! Counts inversions, and tells from them whether a board of any size can be solved.

/// The pairs of non-blank tiles that stand in the wrong order, in O(m log m).
/// `tiles` holds each number below its length once, with 0 for the blank.
///
/// Going backwards, each tile adds the smaller ones seen so far. Those are kept
/// as a bitset with a Fenwick tree over its words, which is 64 times smaller
/// than a tree over the tiles and so stays in the cache.
pub fn count(tiles: &[u32]) -> u64 {
    let words = tiles.len() / 64 + 1;
    let mut seen = vec![0u64; words];
    let mut tree = vec![0u32; words + 1];
    let mut inversions = 0;
    for &tile in tiles.iter().rev().filter(|&&tile| tile != 0) {
        let (word, bit) = (tile as usize / 64, 1 << (tile % 64));
        let mut smaller = (seen[word] & (bit - 1)).count_ones();
        let mut node = word;
        while node > 0 {
            smaller += tree[node];
            node &= node - 1;
        }
        inversions += u64::from(smaller);

        seen[word] |= bit;
        let mut node = word + 1;
        while node <= words {
            tree[node] += 1;
            node += node & node.wrapping_neg();
        }
    }
    inversions
}

/// Whether the board can be solved, given the [`count`] of its inversions.
///
/// A sideways move changes no inversion. A vertical one takes a tile past
/// `side - 1` others, so on an even side it flips their parity along with the
/// blank's row, and on an odd side it never does.
pub fn is_solvable(side: usize, tiles: &[u32], inversions: u64) -> bool {
    if side % 2 == 1 {
        return inversions % 2 == 0;
    }
    let rows_from_bottom = tiles.chunks(side).rev();
    let rows_below_blank = rows_from_bottom.take_while(|row| !row.contains(&0)).count();
    (inversions + rows_below_blank as u64 + 1) % 2 == 1
}
