//! Makes one sample's draws.

use super::alignment::{Alignment, Tie};
use super::words::{More, Words, blocks, noise_seed, real_in, whole_in};
use super::{Planner, Sample, noise};
use crate::fit;
use crate::image::{Stored, Window};
use crate::kernel::{Blocks, KEYS, Kernel, Keys, NoiseSeed};
use crate::order::Order;
use crate::random::{Key, Purpose, below, other_than};
use crate::recipe::{Draw, Method, Palette};

/// What all positions of one epoch share.
pub(crate) struct EpochPlan {
    /// The key of the pictures, which with `fixed` is epoch 0's.
    pub key: Key,
    order: Order,
    /// The words of the draws in `per_epoch`, if there are any.
    shared: Option<Words>,
}

/// The digit that a position shows.
#[derive(Clone, Copy)]
pub(crate) struct Pick {
    position: usize,
    digit: usize,
    visit: u64,
    class: u32,
}

/// A sample, with what rendering needs besides.
pub(crate) struct Plan<'a> {
    pub sample: Sample,
    pub visit: u64,
    pub digit: Stored<'a>,
    /// Empty if the method needs none.
    pub background: Stored<'a>,
    /// The size that the background is enlarged to, which is usually its own.
    pub background_size: [usize; 2],
    pub crop: Window,
}

impl Plan<'_> {
    const BLANK: Self = Self {
        sample: Sample::BLANK,
        visit: 0,
        digit: Stored::EMPTY,
        background: Stored::EMPTY,
        background_size: [0; 2],
        crop: Window { top: 0, left: 0, height: 0, width: 0 },
    };
}

/// Samples that are planned together, since their random words are made together.
#[repr(C, align(64))]
pub(crate) struct Plans<'a> {
    blocks: [Blocks; KEYS],
    plans: [Plan<'a>; KEYS],
}

impl<'a> Plans<'a> {
    pub const BLANK: Self = Self { blocks: [[0; _]; _], plans: [Plan::BLANK; _] };

    #[inline]
    pub fn get(&self, at: usize) -> (&Plan<'a>, &NoiseSeed) {
        (&self.plans[at], noise_seed(&self.blocks[at]))
    }
}

/// A sample's own words, and those that its epoch shares.
struct Dice<'a> {
    own: Words,
    shared: Option<&'a Words>,
    per_epoch: &'a [Draw],
}

impl Dice<'_> {
    #[inline]
    fn of(&self, draw: Draw) -> &Words {
        self.shared.filter(|_| self.per_epoch.contains(&draw)).unwrap_or(&self.own)
    }
}

impl Planner {
    pub fn epoch(&self, epoch: u64) -> EpochPlan {
        let order_key = |epoch| self.shuffles().then(|| self.key(epoch).word(Purpose::Order));
        let mut order = Order::new(self.digits.len(), order_key(epoch));
        let key = self.key(if self.recipe.fixed { 0 } else { epoch });
        if let Some(first_key) = order_key(0).filter(|_| key.epoch != epoch) {
            order = order.with_last_visit_of(first_key, self.epoch_len);
        }
        let shared = (!self.recipe.per_epoch.is_empty()).then(|| Words::of(&blocks(key, Purpose::Epoch)));
        EpochPlan { key, order, shared }
    }

    /// The digit at each position.
    pub fn pick(&self, epoch: &EpochPlan, positions: impl Iterator<Item = usize>) -> Vec<Pick> {
        let positions: Vec<_> = positions.collect();
        // Reading a label waits for memory. With the shuffle done first, those waits overlap.
        let places = epoch.order.at_each(&positions);
        let pick = |(position, (place, visit))| {
            let digit = self.digits.index(place);
            Pick {
                position,
                digit,
                visit,
                class: self.digits.label(digit).expect("digits always have labels"),
            }
        };
        positions.into_iter().zip(places).map(pick).collect()
    }

    /// Plans up to `KEYS` samples into `group`.
    pub fn plan<'a, 'g>(
        &'a self,
        kernel: Kernel,
        epoch: &EpochPlan,
        picks: &[Pick],
        group: &'g mut Plans<'a>,
    ) -> &'g [Plan<'a>] {
        let mut keys = Keys::default();
        for (lane, pick) in picks.iter().enumerate().take(KEYS) {
            let key: [u32; 8] = bytemuck::cast(epoch.key.material(Purpose::Sample, pick.digit, pick.visit));
            keys.iter_mut().zip(key).for_each(|(of_all_keys, word)| of_all_keys[lane] = word);
        }
        kernel.chacha(&keys, if self.recipe.uses(Draw::Sigma) { 0 } else { Words::BLOCK }, &mut group.blocks);
        for ((&pick, blocks), plan) in picks.iter().zip(&group.blocks).zip(&mut group.plans) {
            self.plan_one(epoch, pick, Words::of(blocks), plan);
        }
        let plans = &mut group.plans[..picks.len()];
        // Each of these reads waits for memory. In a loop of their own, the waits overlap.
        if let Some(backgrounds) = &self.backgrounds {
            for Plan { sample, .. } in &mut *plans {
                sample.background_label = sample.background.and_then(|index| backgrounds.label(index));
            }
        }
        plans
    }

    /// Overwrites `plan`, which is too large to return without a measurable copy.
    #[inline]
    fn plan_one<'a>(&'a self, epoch: &EpochPlan, pick: Pick, own: Words, plan: &mut Plan<'a>) {
        let (recipe, Pick { position, digit, visit, class }) = (&self.recipe, pick);
        let dice = Dice { own, shared: epoch.shared.as_ref(), per_epoch: &recipe.per_epoch };
        let tied =
            self.alignment.as_deref().map(|alignment| (alignment, alignment.tie(digit, own.other_class)));
        plan.sample = Sample {
            position,
            digit,
            source_label: class,
            label: self.labels.of(digit, class),
            method: self.mixture.draw(dice.of(Draw::Method).method),
            sigma: noise::draw(
                recipe.sigma,
                recipe.noise_probability,
                dice.of(Draw::Sigma).sigma,
                own.is_noisy,
            ),
            aligned: tied.map(|(_, tie)| tie == Tie::Own),
            ..Sample::BLANK
        };
        (plan.visit, plan.digit) = (visit, self.digits.image(digit));
        self.draw_background(&dice, tied, plan);
        self.draw_colors(&own, tied, &mut plan.sample);
        if self.has_strengths {
            self.draw_strengths(&dice, &mut plan.sample);
        }
    }

    #[inline]
    fn draw_background<'a>(&'a self, dice: &Dice, tied: Option<(&Alignment, Tie)>, plan: &mut Plan<'a>) {
        let Plan { sample, background, background_size, crop, .. } = plan;
        let Some(backgrounds) = self.backgrounds.as_ref().filter(|_| sample.method.needs_backgrounds())
        else {
            *background = Stored::EMPTY;
            return;
        };
        let word = dice.of(Draw::Background).background;
        let index = match tied {
            Some((alignment, tie)) => alignment.background(sample.label, tie, word),
            None => backgrounds.index(below(word, backgrounds.len() as u64) as usize),
        };
        (sample.background, *background) = (Some(index), backgrounds.image(index));
        *background_size = fit::covering(background.form.size(), self.canvas.size());
        *crop = Window::whole(self.canvas.size());
        if self.crops {
            let corner = |which, spare: usize| below(dice.own.more(which), spare as u64 + 1) as usize;
            crop.top = corner(More::CropY, background_size[0] - crop.height);
            crop.left = corner(More::CropX, background_size[1] - crop.width);
            (sample.crop_x, sample.crop_y) = (Some(crop.left as u32), Some(crop.top as u32));
        }
    }

    #[inline]
    fn draw_colors(&self, words: &Words, tied: Option<(&Alignment, Tie)>, sample: &mut Sample) {
        if sample.method == Method::RandomColor {
            sample.digit_color = Some(Palette::color(words.digit_color));
        }
        if !sample.method.needs_palette() {
            return;
        }
        let colors = &self.recipe.palette.0;
        let entry = match tied {
            Some((alignment, tie)) => alignment.palette_entry(sample.label, tie),
            None => match below(words.background_color, colors.len() as u64) as usize {
                entry if Some(colors[entry]) == sample.method.hiding_color() => {
                    other_than(entry, colors.len(), words.digit_color)
                }
                entry => entry,
            },
        };
        let color = Some(colors[entry]);
        match sample.method {
            Method::ColorInk => (sample.digit_color, sample.palette_entry) = (color, Some(entry as u32)),
            Method::ColorPaper => {
                (sample.background_color, sample.palette_entry) = (color, Some(entry as u32))
            }
            _ => {
                sample.digit_color = Some(colors[other_than(entry, colors.len(), words.digit_color)]);
                sample.background_color = color;
            }
        }
    }

    fn draw_strengths(&self, dice: &Dice, sample: &mut Sample) {
        let (recipe, word) = (&self.recipe, |draw, which| dice.of(draw).more(which));
        sample.rotate = real_in(recipe.rotate, word(Draw::Rotate, More::Rotate));
        sample.scale = real_in(recipe.scale, word(Draw::Scale, More::Scale));
        sample.shear = real_in(recipe.shear, word(Draw::Shear, More::Shear));
        sample.shift_x = whole_in(recipe.shift, word(Draw::Shift, More::ShiftX));
        sample.shift_y = whole_in(recipe.shift, word(Draw::Shift, More::ShiftY));
        sample.contrast = real_in(recipe.contrast, word(Draw::Contrast, More::Contrast));
        sample.brightness = real_in(recipe.brightness, word(Draw::Brightness, More::Brightness));
        sample.blur = real_in(recipe.blur, word(Draw::Blur, More::Blur));
        sample.impulse = real_in(recipe.impulse, word(Draw::Impulse, More::Impulse));
    }
}
