//! Which channels are coded together as a colour.

use std::collections::HashMap;

use exr::meta::attribute::{ChannelDescription, ChannelList, SampleType};

/// Says how the channels are coded that have one type, and one name after their last dot.
pub(super) struct Rule<'a> {
    name: &'a [u8],
    ignores_case: bool,
    sample_type: SampleType,
    /// 0 to 2 for a lossy red, green or blue.
    colour: Option<usize>,
}

const LOSSY: u8 = 1;

/// The rules, and the bytes after them. They start with a u16 of their size, itself included.
pub(super) fn read(bytes: &[u8]) -> Option<(Vec<Rule<'_>>, &[u8])> {
    let size = u16::from_le_bytes(*bytes.first_chunk()?);
    let (table, rest) = bytes.split_at_checked(size.into())?;
    let (mut table, mut rules) = (table.get(2..)?, Vec::new());
    while !table.is_empty() {
        let name = table.split_off(..table.iter().position(|&byte| byte == 0)?)?;
        let &[_, flags, sample_type] = table.split_off(..3)? else { return None };
        let (colour_from_one, scheme) = (usize::from(flags >> 4), flags >> 2 & 3);
        let sample_types = [SampleType::U32, SampleType::F16, SampleType::F32];
        let is_colour = scheme == LOSSY && (1..=3).contains(&colour_from_one);
        rules.push(Rule {
            name,
            ignores_case: flags & 1 == 1,
            sample_type: *sample_types.get(usize::from(sample_type))?,
            colour: is_colour.then(|| colour_from_one - 1),
        });
    }
    Some((rules, rest))
}

/// The positions of red, green and blue in each layer that has all three, in the order in which
/// the layers first appear.
pub(super) fn trios(rules: &[Rule], channels: &ChannelList) -> Vec<[usize; 3]> {
    let (mut layers, mut numbers) = (Vec::new(), HashMap::new());
    for (position, channel) in channels.list.iter().enumerate() {
        let (layer, name) = layer_and_name(channel);
        let number = *numbers.entry(layer).or_insert_with(|| {
            layers.push([None; 3]);
            layers.len() - 1
        });
        let rule = rules.iter().rfind(|rule| rule.covers(name, channel.sample_type));
        if let Some(colour) = rule.and_then(|rule| rule.colour) {
            layers[number][colour] = Some(position);
        }
    }
    layers.into_iter().filter_map(|[red, green, blue]| Some([red?, green?, blue?])).collect()
}

fn layer_and_name(channel: &ChannelDescription) -> (&[u8], &[u8]) {
    let whole = channel.name.as_slice();
    whole.split_at(whole.iter().rposition(|&byte| byte == b'.').map_or(0, |dot| dot + 1))
}

impl Rule<'_> {
    fn covers(&self, name: &[u8], sample_type: SampleType) -> bool {
        let is_named =
            name == self.name || self.ignores_case && name.eq_ignore_ascii_case(self.name);
        is_named && sample_type == self.sample_type
    }
}
