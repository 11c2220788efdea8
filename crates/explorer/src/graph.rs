//! Lays out each function's control-flow graph for the explorer, with dagre's layered (Sugiyama)
//! method.
//!
//! The page only draws what it is given. A block's text is wrapped here and its box is sized to
//! fit, so no text is cut off.

use std::collections::HashMap;

use dagre::graph::{Graph, GraphOptions};
use dagre::layout::types::LabelPos;
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, Ranker};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

/// The width of a character in the graph's font. All lengths are in pixels.
const CHARACTER_WIDTH: f64 = 7.3;
/// This must match `graph.js`.
const LINE_HEIGHT: f64 = 15.0;
/// The space around the text of a block. This must match `graph.js`.
const BLOCK_PADDING: f64 = 6.0;
const ARROW_LABEL_PADDING: f64 = 1.0;

const GAP_BETWEEN_BLOCKS: f64 = 24.0;
const GAP_BETWEEN_ARROWS: f64 = 14.0;
const GAP_BETWEEN_LAYERS: f64 = 30.0;

/// A longer line of a caption is wrapped between words.
const MAX_COLUMNS: usize = 44;

/// A graph with more edge segments is not drawn. The layout adds a dummy node for each layer that
/// an edge crosses, and its time grows faster than linearly with their number.
const MAX_SEGMENTS: usize = 4000;

/// The part of a contract's explanation that the layout needs.
#[derive(Deserialize)]
pub(crate) struct ContractGraphs {
    files: Vec<GraphFile>,
    functions: Vec<FunctionGraph>,
}

#[derive(Deserialize)]
struct GraphFile {
    name: String,
}

#[derive(Deserialize)]
struct FunctionGraph {
    /// The blocks in reverse postorder.
    blocks: Vec<GraphBlock>,
}

#[derive(Deserialize)]
struct GraphBlock {
    label: String,
    /// For each line of IR: its text, its file index and source line, and its inlining chain.
    lines: Vec<(IgnoredAny, Option<[usize; 2]>, IgnoredAny)>,
    /// The values that are live at the start of the block.
    live: Vec<String>,
    /// The stack layout at the start of the block.
    stack: Vec<String>,
    edges: Vec<GraphEdge>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct GraphEdge {
    /// The index of the successor block.
    target: usize,
    condition: Option<String>,
    /// Whether this is the back edge of a loop.
    is_back: bool,
}

/// What the page shows as the graph of one function.
#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Drawing {
    /// A box for each block, and an arrow for each edge.
    Graph {
        boxes: Vec<TextBox>,
        arrows: Vec<Arrow>,
    },
    /// A message in place of the graph.
    TooLarge {
        #[serde(rename = "refusal")]
        message: String,
    },
}

/// Lines of text in a rectangle.
#[derive(Serialize)]
pub(crate) struct TextBox {
    lines: Vec<String>,
    /// The x and y coordinates.
    centre: [i32; 2],
    /// The width and the height.
    size: [f64; 2],
}

/// An edge between two boxes, which `from` and `to` give by index.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Arrow {
    from: usize,
    to: usize,
    is_back: bool,
    /// The route, as x and y coordinates.
    points: Vec<[i32; 2]>,
    label: Option<TextBox>,
}

impl TextBox {
    /// Makes a box that is just large enough for `lines`. The layout positions it later.
    fn new(lines: Vec<String>, padding: f64) -> TextBox {
        let columns = lines
            .iter()
            .map(|line| max_columns(line))
            .max()
            .unwrap_or(0);
        let width = CHARACTER_WIDTH * columns as f64;
        let height = LINE_HEIGHT * lines.len() as f64;
        let size = [width, height].map(|length| (length + 2.0 * padding).ceil());
        TextBox {
            lines,
            centre: [0, 0],
            size,
        }
    }

    /// The width and the height, which are whole numbers.
    fn pixels(&self) -> [u32; 2] {
        self.size.map(|length| length as u32)
    }
}

impl Arrow {
    /// Makes an arrow without a route. Its label is the edge's condition, if there is one.
    fn new(from: usize, edge: &GraphEdge) -> Arrow {
        let text = match &edge.condition {
            Some(condition) => Some(condition.clone()),
            None if edge.is_back => Some("loop".to_owned()),
            None => None,
        };
        Arrow {
            from,
            to: edge.target,
            is_back: edge.is_back,
            points: Vec::new(),
            label: text.map(|text| TextBox::new(vec![text], ARROW_LABEL_PADDING)),
        }
    }
}

impl ContractGraphs {
    /// Makes a drawing for each function.
    pub(crate) fn draw_all(&self, layouts: &mut Layouts) -> Vec<Drawing> {
        self.functions
            .iter()
            .map(|function| self.draw(&function.blocks, layouts))
            .collect()
    }

    fn draw(&self, blocks: &[GraphBlock], layouts: &mut Layouts) -> Drawing {
        let segments = count_segments(blocks);
        if segments > MAX_SEGMENTS {
            let message = format!(
                "This graph is too large to draw. The edges of its {} blocks cross {segments} \
                 layers in all, and the limit is {MAX_SEGMENTS}. The IR lists every block.",
                blocks.len()
            );
            return Drawing::TooLarge { message };
        }
        let mut boxes: Vec<TextBox> = blocks
            .iter()
            .map(|block| TextBox::new(self.caption(block), BLOCK_PADDING))
            .collect();
        let mut arrows: Vec<Arrow> = all_edges(blocks)
            .map(|(from, edge)| Arrow::new(from, edge))
            .collect();
        layouts.arrange(&mut boxes, &mut arrows);
        Drawing::Graph { boxes, arrows }
    }

    /// The text in a block's box: its label, its first source line, and the values at its start.
    fn caption(&self, block: &GraphBlock) -> Vec<String> {
        let mut lines = wrap_words(block.label.split(' '));
        if let Some([file, line]) = block.lines.iter().find_map(|&(_, location, _)| location) {
            let name = self.files[file].name.rsplit('/').next().unwrap_or_default();
            lines.push(format!("{name}:{line}"));
        }
        for (title, values) in [("live: ", &block.live), ("stack:", &block.stack)] {
            if !values.is_empty() {
                let words = std::iter::once(title).chain(values.iter().map(String::as_str));
                lines.extend(wrap_words(words));
            }
        }
        lines
    }
}

/// An upper bound on the width of a line. No character takes more than two columns.
fn max_columns(line: &str) -> usize {
    line.chars()
        .map(|character| if character.is_ascii() { 1 } else { 2 })
        .sum()
}

fn centre(x: Option<f64>, y: Option<f64>) -> [i32; 2] {
    round_point(x.unwrap_or_default(), y.unwrap_or_default())
}

fn round_point(x: f64, y: f64) -> [i32; 2] {
    [x.round() as i32, y.round() as i32]
}

/// Fills lines with words, and indents all lines but the first.
fn wrap_words<'w>(words: impl Iterator<Item = &'w str>) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in words {
        match lines.last_mut() {
            None => lines.push(word.to_owned()),
            Some(line) if line.len() + 1 + word.len() <= MAX_COLUMNS => {
                line.push(' ');
                line.push_str(word);
            }
            Some(_) => lines.push(format!("       {word}")),
        }
    }
    lines
}

/// Each edge with the index of the block that it leaves.
fn all_edges(blocks: &[GraphBlock]) -> impl Iterator<Item = (usize, &GraphEdge)> {
    let blocks = blocks.iter().enumerate();
    blocks.flat_map(|(from, block)| block.edges.iter().map(move |edge| (from, edge)))
}

/// Estimates how many layers the edges cross in total, by putting each block in the highest layer
/// below all its predecessors. One pass is enough, since the blocks are in reverse postorder.
fn count_segments(blocks: &[GraphBlock]) -> usize {
    let mut layers = vec![0; blocks.len()];
    for (from, edge) in all_edges(blocks) {
        if !edge.is_back {
            layers[edge.target] = usize::max(layers[edge.target], layers[from] + 1);
        }
    }
    all_edges(blocks)
        .map(|(from, edge)| layers[from].abs_diff(layers[edge.target]))
        .sum()
}

/// The layouts that have been computed so far. Contracts share many functions, and small functions
/// share their shapes.
#[derive(Debug, Default)]
pub(crate) struct Layouts(HashMap<Shape, Layout>);

/// All that the layout of a graph depends on.
#[derive(Debug, PartialEq, Eq, Hash)]
struct Shape {
    box_sizes: Vec<[u32; 2]>,
    arrows: Vec<ArrowShape>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct ArrowShape {
    from: usize,
    to: usize,
    label_size: [u32; 2],
}

/// The coordinates for each box and each arrow of a [`Shape`].
#[derive(Debug, Default)]
struct Layout {
    box_centres: Vec<[i32; 2]>,
    label_centres: Vec<[i32; 2]>,
    routes: Vec<Vec<[i32; 2]>>,
}

impl Layouts {
    /// Positions the boxes and the labels, and routes the arrows between them.
    fn arrange(&mut self, boxes: &mut [TextBox], arrows: &mut [Arrow]) {
        let arrow_shape = |arrow: &Arrow| ArrowShape {
            from: arrow.from,
            to: arrow.to,
            label_size: arrow.label.as_ref().map_or([0; 2], TextBox::pixels),
        };
        let shape = Shape {
            box_sizes: boxes.iter().map(TextBox::pixels).collect(),
            arrows: arrows.iter().map(arrow_shape).collect(),
        };
        let layout = self.0.entry(shape).or_insert_with_key(lay_out);

        for (text_box, &centre) in boxes.iter_mut().zip(&layout.box_centres) {
            text_box.centre = centre;
        }
        for (index, arrow) in arrows.iter_mut().enumerate() {
            arrow.points = layout.routes[index].clone();
            if let Some(label) = &mut arrow.label {
                label.centre = layout.label_centres[index];
            }
        }
    }
}

fn lay_out(shape: &Shape) -> Layout {
    // dagre names nodes and edges by strings, so each gets its index as a name. It must be a
    // multigraph, because several edges can join the same two blocks.
    let mut graph = Graph::with_options(GraphOptions {
        directed: true,
        multigraph: true,
        compound: false,
    });
    for (index, size) in shape.box_sizes.iter().enumerate() {
        let [width, height] = size.map(f64::from);
        let node = NodeLabel {
            width,
            height,
            ..NodeLabel::default()
        };
        graph.set_node(index.to_string(), Some(node));
    }
    for (index, arrow) in shape.arrows.iter().enumerate() {
        let [width, height] = arrow.label_size.map(f64::from);
        let edge = EdgeLabel {
            width,
            height,
            labelpos: LabelPos::Center,
            ..EdgeLabel::default()
        };
        let name = index.to_string();
        graph.set_edge(
            arrow.from.to_string(),
            arrow.to.to_string(),
            Some(edge),
            Some(&name),
        );
    }

    let options = LayoutOptions {
        nodesep: GAP_BETWEEN_BLOCKS,
        edgesep: GAP_BETWEEN_ARROWS,
        ranksep: GAP_BETWEEN_LAYERS,
        ranker: Ranker::TightTree,
        ..LayoutOptions::default()
    };
    dagre::layout(&mut graph, Some(options));

    let mut layout = Layout::default();
    for index in 0..shape.box_sizes.len() {
        let node = graph
            .node(&index.to_string())
            .expect("the layout keeps every node");
        layout.box_centres.push(centre(node.x, node.y));
    }
    for (index, arrow) in shape.arrows.iter().enumerate() {
        let name = index.to_string();
        let edge = graph
            .edge(&arrow.from.to_string(), &arrow.to.to_string(), Some(&name))
            .expect("the layout keeps every edge");
        let route = edge
            .points
            .iter()
            .map(|point| round_point(point.x, point.y));
        layout.routes.push(route.collect());
        layout.label_centres.push(centre(edge.x, edge.y));
    }
    layout
}
