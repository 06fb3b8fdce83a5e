//! Groups steps into rounds. In a round each work-item loads the inputs of a butterfly, computes in
//! registers and stores; between two rounds the data goes through local memory.

use crate::plan::algorithm::shape::{Dim, End, Shape, Sizes};
use crate::plan::algorithm::stage::{Stage, Step, Way};

#[derive(Clone, Debug)]
pub struct Round {
    pub input: Shape,
    /// All three lists are in the order that the data meets them.
    pub loads: Vec<Stage>,
    /// Butterflies along `held`, and pointwise stages between them. Empty in a round that only copies.
    pub core: Vec<Step>,
    pub stores: Vec<Stage>,
    pub output: Shape,
    /// The extents between the loads and the stores.
    pub body: Sizes,
    /// The dimension that one work-item holds whole.
    pub held: Option<Dim>,
}

impl Round {
    pub fn radix(&self) -> u64 {
        self.held.and_then(|dim| self.body.get(dim)).unwrap_or(1)
    }

    /// The dimension and the pairs, if the round only untangles. A work-item then takes a bin together with its
    /// mirror image, since both come from the same two values and one root.
    pub fn mirrored(&self) -> Option<(Dim, u64)> {
        match self.loads.last() {
            Some(&Stage::Untangle { dim, pairs, .. }) if self.held.is_none() => Some((dim, pairs)),
            _ => None,
        }
    }

    /// An item is what one work-item does at a time: a butterfly, or a copied value. It holds this many values.
    pub fn values(&self) -> u64 {
        self.mirrored().map_or(self.radix(), |_| 2)
    }

    /// The dimensions that number the items of one value of `loops`.
    pub fn items(&self, loops: &Sizes) -> Sizes {
        let mut items = self.body.without(loops).filtered(|dim| Some(dim) != self.held);
        self.mirrored().into_iter().for_each(|(dim, pairs)| items.set(dim, pairs.div_ceil(2)));
        items
    }

    pub fn shape(&self, end: End) -> &Shape {
        end.of(&self.input, &self.output)
    }

    /// The loads or the stores, listed from memory inwards.
    pub fn stages_from(&self, end: End) -> impl Iterator<Item = &Stage> {
        let (loads, stores) = end.of((self.loads.as_slice(), &[][..]), (&[], &self.stores));
        loads.iter().chain(stores.iter().rev())
    }

    /// The strides of an end's memory, as the butterflies see them.
    pub fn view(&self, end: End, strides: &Sizes) -> View {
        View::through(strides, self.stages_from(end))
    }

    /// The dimensions that number the items of all lines, if each of them stores an energy.
    pub fn energy_terms(&self) -> Option<Sizes> {
        self.stages().any(Stage::has_energies).then(|| self.items(&Sizes::default()))
    }

    pub fn butterflies(&self) -> usize {
        self.core.iter().filter(|step| step.stage().is_none()).count()
    }

    pub fn stages(&self) -> impl Iterator<Item = &Stage> {
        self.loads.iter().chain(self.core.iter().filter_map(Step::stage)).chain(&self.stores)
    }

    /// Whether each work-item stores to exactly the places that it loaded from.
    pub fn keeps_places(&self) -> bool {
        self.stages().all(Stage::is_pointwise)
    }
}

/// `steps` hold no boundary. There is always at least one round.
pub fn rounds(input: &Shape, steps: &[Step]) -> Vec<Round> {
    let steps: Vec<&Step> = steps.iter().collect();
    let mut rest = steps.as_slice();
    let mut found: Vec<Round> = vec![];
    loop {
        let (round, exchange) = take_round(found.last().map_or(input, |round| &round.output), &mut rest);
        found.push(round);
        if rest.is_empty() && !exchange {
            return found;
        }
    }
}

/// Also tells whether an explicit exchange ended the round.
fn take_round(input: &Shape, rest: &mut &[&Step]) -> (Round, bool) {
    let mut shape = input.clone();
    let (mut loads, mut core, mut stores, mut held) = (vec![], vec![], vec![], None);
    while let [Step::Load(stage), later @ ..] = *rest {
        // A load that sums would repeat the loads before it for each of its terms.
        if matches!(stage, Stage::Sum(_))
            && !loads.iter().all(|load| matches!(load, Stage::Digits(_) | Stage::Broadcast { .. }))
        {
            break;
        }
        stage.reshape(&mut shape, Way::Inwards);
        loads.push(stage.clone());
        *rest = later;
    }
    let body = shape.extents.clone();
    if let [Step::Butterfly { dim, .. }, ..] = *rest {
        held = Some(*dim);
        let is_held = |step: &&Step| matches!(step, Step::Butterfly { dim: own, .. } if own == dim);
        let reach = rest
            .iter()
            .take_while(|step| is_held(step) || step.stage().is_some_and(Stage::is_pointwise))
            .count();
        let taken = rest[..reach].iter().rposition(is_held).map_or(0, |last| last + 1);
        core.extend(rest[..taken].iter().map(|&step| step.clone()));
        *rest = &rest[taken..];
    }
    while let [Step::Store(stage), later @ ..] = *rest {
        stage.reshape(&mut shape, Way::Outwards);
        stores.push(stage.clone());
        *rest = later;
    }
    let exchange = matches!(*rest, [Step::Exchange, ..]);
    *rest = &rest[usize::from(exchange)..];
    (Round { input: input.clone(), loads, core, stores, output: shape, body, held }, exchange)
}

/// Strides as the inner side of some stages sees them.
pub struct View {
    pub strides: Sizes,
    /// Dimensions whose stride is only a guide to what lies near what.
    pub inexact: Vec<Dim>,
}

impl View {
    /// `stages` are listed from memory inwards.
    pub fn through<'a>(strides: &Sizes, stages: impl Iterator<Item = &'a Stage>) -> Self {
        let mut view = Self { strides: strides.clone(), inexact: vec![] };
        for stage in stages {
            let Some(dim) = stage.moved_dim() else { continue };
            let stride = view.strides.get(dim).unwrap_or(0);
            match stage {
                Stage::Digits(digits) => {
                    for (digit, weight) in digits.weights.iter() {
                        view.strides.set(digit, stride.saturating_mul(weight));
                    }
                    if view.inexact.contains(&dim) {
                        view.inexact.extend(digits.weights.dims());
                    }
                }
                Stage::Pairs { .. } => {
                    view.strides.set(dim, 2 * stride);
                    view.inexact.push(dim);
                }
                _ => view.inexact.extend(stage.moved_dims()),
            }
        }
        view
    }
}
