//! The points that stand near some others in their groups, from as few blocks as the outlines allow.

use super::outline::Outline;
use super::points::{NewPoints, Point, Position, columns_of};
use crate::contract::Trailing;
use crate::revision::reader::RevisionReader;
use crate::support::Result;
use crate::validate::KeySet;
use std::collections::BTreeSet;

pub(super) struct Nearby<'a> {
    reader: &'a RevisionReader,
    window: &'a Trailing,
    outlines: &'a [(u32, Outline)],
    groups: KeySet,
    /// By the number of their group.
    stretches: Vec<Stretch>,
    /// All that the blocks `read` have of those groups, in order.
    points: Vec<Point>,
    read: BTreeSet<u32>,
}

/// The part of a group that is asked about.
struct Stretch {
    hash: u64,
    first: Position,
    last: Position,
}

impl<'a> Nearby<'a> {
    pub fn new(reader: &'a RevisionReader, window: &'a Trailing, outlines: &'a [(u32, Outline)]) -> Self {
        let groups = KeySet::default();
        Self { reader, window, outlines, groups, stretches: Vec::new(), points: Vec::new(), read: BTreeSet::new() }
    }

    /// Reads until it has a whole window's points on either side of each of `anchors`, which it returns.
    pub fn surround(&mut self, anchors: &NewPoints) -> Result<Vec<Point>> {
        let points = Vec::from_iter(anchors.numbered(self.groups.add(&anchors.groups)));
        for (point, &hash) in points.iter().zip(anchors.groups.hashes()) {
            let position = point.position();
            if let Some(stretch) = self.stretches.get_mut(point.group as usize) {
                stretch.first = stretch.first.min(position);
                stretch.last = stretch.last.max(position);
            } else {
                self.stretches.push(Stretch { hash, first: position, last: position });
                self.points.clear();
                self.read.clear();
            }
        }

        loop {
            let blocks =
                BTreeSet::from_iter((0..).zip(&self.stretches).flat_map(|(group, it)| self.next_blocks(group, it)));
            if blocks.is_empty() {
                return Ok(points);
            }
            self.read_blocks(blocks)?;
        }
    }

    /// The nearest of the unread blocks that may have a point within reach of the stretch.
    fn next_blocks(&self, group: u32, stretch: &Stretch) -> Vec<u32> {
        let (before, _, after) = self.split(group, stretch);
        let from = before.len().checked_sub(self.window.rows).map_or(i128::MIN, |at| before[at].order);
        let to = after.get(self.window.rows - 1).map_or(i128::MAX, |point| point.order);
        let may_have = |(block, it): &&(u32, Outline)| {
            *it.orders.start() <= to
                && from <= *it.orders.end()
                && !self.read.contains(block)
                && it.may_have(stretch.hash)
        };
        let distance = |(block, it): &(u32, Outline)| {
            let gap =
                it.orders.start().saturating_sub(stretch.last.0).max(stretch.first.0.saturating_sub(*it.orders.end()));
            (gap.max(0), *block)
        };
        let mut blocks = Vec::from_iter(self.outlines.iter().filter(may_have).map(distance));
        blocks.sort_unstable();

        // The steps grow, so that a window which reaches far takes few rounds.
        let within = blocks.partition_point(|&(gap, _)| gap == 0);
        blocks.into_iter().take(within.max(1 + self.read.len() / 4)).map(|(_, block)| block).collect()
    }

    fn read_blocks(&mut self, blocks: BTreeSet<u32>) -> Result<()> {
        let of_block = |decoded| {
            let all = NewPoints::of_block(&self.reader.contract, self.window, &decoded);
            Ok(Vec::from_iter(all.numbered(self.groups.find(&all.groups))))
        };
        self.reader.scan_columns(blocks.iter().copied(), &columns_of(self.window), of_block, |points| {
            self.points.extend(points);
            Ok(())
        })?;
        // This sort merges the runs that it is given.
        self.points.sort();
        self.read.extend(blocks);
        Ok(())
    }

    fn group(&self, group: u32) -> &[Point] {
        let from = &self.points[self.points.partition_point(|it| it.group < group)..];
        &from[..from.partition_point(|it| it.group == group)]
    }

    /// The known points of a group before, within and after its stretch.
    fn split(&self, group: u32, stretch: &Stretch) -> (&[Point], &[Point], &[Point]) {
        let points = self.group(group);
        let (before, rest) = points.split_at(points.partition_point(|it| it.position() < stretch.first));
        let (within, after) = rest.split_at(rest.partition_point(|it| it.position() <= stretch.last));
        (before, within, after)
    }

    /// The points in whose windows an anchor stands, or would.
    pub fn following(&self, anchor: &Point) -> &[Point] {
        let points = self.group(anchor.group);
        let after = &points[points.partition_point(|it| it.position() <= anchor.position())..];
        &after[..after.len().min(self.window.rows)]
    }

    /// For each group, a run of points with none missing, and those of it whose windows are whole within it.
    pub fn runs(&self) -> impl Iterator<Item = (&[Point], &[Point])> {
        (0..).zip(&self.stretches).map(|(group, stretch)| {
            let (before, within, after) = self.split(group, stretch);
            let end = before.len() + within.len() + after.len().min(self.window.rows);
            let points = self.group(group);
            (&points[before.len().saturating_sub(self.window.rows)..end], &points[before.len()..end])
        })
    }
}
