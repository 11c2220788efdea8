//! Lays out each function's control-flow graph for the explorer, with dagre's layered method.
//!
//! The page only draws what it is given. A block's text is wrapped here and its box is made to fit, so none is cut.

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, Ranker};
use serde::{Deserialize, Serialize};

/// The size of a character in the graph's font, in pixels. `graph.js` has the same height and padding.
const CHARACTER_WIDTH: f64 = 7.3;
const LINE_HEIGHT: f64 = 15.0;
const PADDING: f64 = 6.0;
/// A longer line is wrapped between words.
const MAX_COLUMNS: usize = 44;
/// The layout gives an edge a node in each layer that it crosses, and its time grows faster than their number.
const MAX_SEGMENTS: usize = 4000;

/// The part of an explanation that the layout needs.
#[derive(Deserialize)]
pub(super) struct Code {
    files: Vec<File>,
    functions: Vec<Function>,
}

#[derive(Deserialize)]
struct File {
    name: String,
}

#[derive(Deserialize)]
struct Function {
    /// In reverse postorder.
    blocks: Vec<Block>,
}

#[derive(Deserialize)]
struct Block {
    label: String,
    lines: Vec<(String, Option<[usize; 2]>, usize)>,
    live: Vec<String>,
    stack: Vec<String>,
    edges: Vec<Edge>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Edge {
    target: usize,
    condition: Option<String>,
    is_back: bool,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Drawing {
    Graph {
        boxes: Vec<Label>,
        arrows: Vec<Arrow>,
    },
    Refused {
        refusal: String,
    },
}

/// Lines of text around a centre.
#[derive(Serialize)]
pub(super) struct Label {
    lines: Vec<String>,
    centre: [i32; 2],
    size: [f64; 2],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Arrow {
    from: usize,
    to: usize,
    is_back: bool,
    points: Vec<[i32; 2]>,
    label: Option<Label>,
}

impl Label {
    fn new(lines: Vec<String>, padding: f64) -> Label {
        // No character takes more than two columns.
        let columns = |line: &String| {
            line.chars()
                .map(|it| if it.is_ascii() { 1.0 } else { 2.0 })
                .sum()
        };
        let width = CHARACTER_WIDTH * lines.iter().map(columns).fold(0.0, f64::max);
        let height = LINE_HEIGHT * lines.len() as f64;
        Label {
            lines,
            centre: [0; 2],
            size: [width, height].map(|length| (length + 2.0 * padding).ceil()),
        }
    }

    fn move_to(&mut self, x: Option<f64>, y: Option<f64>) {
        self.centre = [x, y].map(|it| it.unwrap_or_default().round() as i32);
    }
}

impl Code {
    /// One for each function.
    pub(super) fn drawings(&self) -> Vec<Drawing> {
        self.functions
            .iter()
            .map(|function| self.draw(&function.blocks))
            .collect()
    }

    fn draw(&self, blocks: &[Block]) -> Drawing {
        let segments = count_segments(blocks);
        if segments > MAX_SEGMENTS {
            let refusal = format!(
                "This graph is too large to draw. The edges of its {} blocks cross {segments} layers in all, and the \
                 limit is {MAX_SEGMENTS}. The IR lists every block.",
                blocks.len()
            );
            return Drawing::Refused { refusal };
        }
        let mut boxes: Vec<Label> = blocks
            .iter()
            .map(|block| Label::new(self.caption(block), PADDING))
            .collect();
        let mut arrows = Vec::new();
        for (from, block) in blocks.iter().enumerate() {
            for edge in &block.edges {
                let text = edge
                    .condition
                    .clone()
                    .or(edge.is_back.then(|| "loop".to_owned()));
                let label = text.map(|text| Label::new(vec![text], 1.0));
                arrows.push(Arrow {
                    from,
                    to: edge.target,
                    is_back: edge.is_back,
                    points: Vec::new(),
                    label,
                });
            }
        }
        lay_out(&mut boxes, &mut arrows);
        Drawing::Graph { boxes, arrows }
    }

    /// A block's label, the first source line that it has code of, and the values at its start.
    fn caption(&self, block: &Block) -> Vec<String> {
        let mut lines = wrapped(block.label.split(' '));
        if let Some([file, line]) = block.lines.iter().find_map(|line| line.1) {
            let name = self.files[file].name.rsplit('/').next().unwrap_or_default();
            lines.push(format!("{name}:{line}"));
        }
        for (title, values) in [("live: ", &block.live), ("stack:", &block.stack)] {
            if !values.is_empty() {
                lines.extend(wrapped(
                    std::iter::once(title).chain(values.iter().map(String::as_str)),
                ));
            }
        }
        lines
    }
}

/// Fills lines with words, and indents all lines but the first.
fn wrapped<'w>(words: impl Iterator<Item = &'w str>) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut() {
            None => lines.push(word.to_owned()),
            Some(line) if line.len() + 1 + word.len() <= MAX_COLUMNS => {
                *line = format!("{line} {word}")
            }
            Some(_) => lines.push(format!("       {word}")),
        }
    }
    lines
}

/// The layers that all edges cross, if each block lies as high as it can.
fn count_segments(blocks: &[Block]) -> usize {
    let edges = || {
        blocks
            .iter()
            .enumerate()
            .flat_map(|(from, block)| block.edges.iter().map(move |edge| (from, edge)))
    };
    let mut layers = vec![0; blocks.len()];
    for (from, edge) in edges().filter(|(_, edge)| !edge.is_back) {
        layers[edge.target] = usize::max(layers[edge.target], layers[from] + 1);
    }
    edges()
        .map(|(from, edge)| layers[from].abs_diff(layers[edge.target]))
        .sum()
}

/// Moves the boxes and the labels to their places, and routes the arrows between them.
fn lay_out(boxes: &mut [Label], arrows: &mut [Arrow]) {
    let mut graph = Graph::with_options(GraphOptions {
        directed: true,
        multigraph: true,
        compound: false,
    });
    for (index, label) in boxes.iter().enumerate() {
        let [width, height] = label.size;
        graph.set_node(
            index.to_string(),
            Some(NodeLabel {
                width,
                height,
                ..NodeLabel::default()
            }),
        );
    }
    let key = |index: usize, arrow: &Arrow| {
        [arrow.from, arrow.to, index].map(|number| number.to_string())
    };
    for (index, arrow) in arrows.iter().enumerate() {
        let [from, to, name] = key(index, arrow);
        let [width, height] = arrow.label.as_ref().map_or([0.0; 2], |label| label.size);
        let label = EdgeLabel {
            width,
            height,
            labelpos: LabelPos::Center,
            ..EdgeLabel::default()
        };
        graph.set_edge(from, to, Some(label), Some(&name));
    }
    let options = LayoutOptions {
        nodesep: 24.0,
        edgesep: 14.0,
        ranksep: 30.0,
        ranker: Ranker::TightTree,
        ..LayoutOptions::default()
    };
    dagre::layout(&mut graph, Some(options));

    for (index, label) in boxes.iter_mut().enumerate() {
        let node = graph
            .node(&index.to_string())
            .expect("the layout keeps every node");
        label.move_to(node.x, node.y);
    }
    for (index, arrow) in arrows.iter_mut().enumerate() {
        let [from, to, name] = key(index, arrow);
        let edge = graph
            .edge(&from, &to, Some(&name))
            .expect("the layout keeps every edge");
        arrow.points = edge
            .points
            .iter()
            .map(|point| [point.x.round() as i32, point.y.round() as i32])
            .collect();
        if let Some(label) = &mut arrow.label {
            label.move_to(edge.x, edge.y);
        }
    }
}
