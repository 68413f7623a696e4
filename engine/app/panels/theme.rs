//! The look of the panels: the boards' night blue, steel and brass.

use std::sync::Arc;

use egui::{
    Color32, Context, FontData, FontDefinitions, FontFamily, FontId, Frame, Margin, RichText,
    Shadow, Stroke, Style, TextStyle, Ui, vec2,
};

use crate::media::LABEL_FONT;

pub const BAR: Color32 = Color32::from_rgb(12, 14, 20);
pub const PANEL: Color32 = Color32::from_rgb(17, 20, 28);
pub const CARD: Color32 = Color32::from_rgb(22, 26, 37);
pub const RAISED: Color32 = Color32::from_rgb(37, 43, 59);
pub const LINE: Color32 = Color32::from_rgb(34, 39, 53);
pub const DIM: Color32 = Color32::from_rgb(134, 143, 163);
pub const TEXT: Color32 = Color32::from_rgb(208, 214, 227);
pub const BRIGHT: Color32 = Color32::from_rgb(244, 246, 251);
pub const BRASS: Color32 = Color32::from_rgb(236, 183, 82);
pub const GOOD: Color32 = Color32::from_rgb(124, 220, 164);
pub const BAD: Color32 = Color32::from_rgb(255, 117, 130);
pub const STEEL: Color32 = Color32::from_rgb(122, 178, 240);

pub fn context() -> Context {
    let context = Context::default();
    context.set_fonts(fonts());
    context.set_theme(egui::Theme::Dark);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.global_style_mut(dress);
    context
}

fn fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::empty();
    let regular: &[u8] = include_bytes!("../../media/font/panel.otf");
    let code = epaint_default_fonts::HACK_REGULAR;
    for (name, bytes) in [("regular", regular), ("bold", LABEL_FONT), ("code", code)] {
        fonts.font_data.insert(name.into(), Arc::new(FontData::from_static(bytes)));
    }
    for (family, names) in [
        (FontFamily::Proportional, ["regular", "code"]),
        (FontFamily::Name("bold".into()), ["bold", "code"]),
        (FontFamily::Monospace, ["code", "regular"]),
    ] {
        fonts.families.insert(family, names.map(String::from).to_vec());
    }
    fonts
}

fn dress(style: &mut Style) {
    style.text_styles.extend([
        (TextStyle::Small, FontId::proportional(11.0)),
        (TextStyle::Body, FontId::proportional(13.0)),
        (TextStyle::Button, FontId::proportional(13.0)),
        (TextStyle::Monospace, FontId::monospace(12.0)),
    ]);
    style.interaction.selectable_labels = false;
    style.spacing.item_spacing = vec2(8.0, 5.0);
    style.spacing.button_padding = vec2(8.0, 3.0);
    style.spacing.scroll.dormant_handle_opacity = 0.35;
    style.spacing.slider_rail_height = 4.0;

    let visuals = &mut style.visuals;
    visuals.weak_text_color = Some(DIM);
    visuals.extreme_bg_color = BAR;
    visuals.window_fill = CARD;
    visuals.window_stroke = Stroke::new(1.0, RAISED);
    visuals.slider_trailing_fill = true;
    visuals.handle_shape = egui::style::HandleShape::Circle;
    visuals.selection.bg_fill = Color32::from_rgb(150, 114, 48);
    visuals.selection.stroke = Stroke::new(1.0, BRIGHT);
    let widgets = &mut visuals.widgets;
    for (widget, fill, ink) in [
        (&mut widgets.noninteractive, PANEL, TEXT),
        (&mut widgets.inactive, RAISED, TEXT),
        (&mut widgets.hovered, Color32::from_rgb(51, 59, 80), BRIGHT),
        (&mut widgets.active, Color32::from_rgb(64, 73, 98), BRIGHT),
        (&mut widgets.open, RAISED, BRIGHT),
    ] {
        (widget.bg_fill, widget.weak_bg_fill) = (fill, fill);
        (widget.bg_stroke, widget.fg_stroke) = (Stroke::NONE, Stroke::new(1.5, ink));
        (widget.corner_radius, widget.expansion) = (5.into(), 0.0);
    }
    widgets.noninteractive.bg_stroke = Stroke::new(1.0, LINE);
}

pub fn bold_font(size: f32) -> FontId {
    FontId::new(size, FontFamily::Name("bold".into()))
}

pub fn bold(text: impl Into<String>, size: f32) -> RichText {
    RichText::new(text).font(bold_font(size)).color(BRIGHT)
}

pub fn dim(text: impl Into<String>) -> RichText {
    RichText::new(text).color(DIM)
}

pub fn code(text: impl Into<String>) -> RichText {
    RichText::new(text).monospace()
}

/// The frame of anything that floats over the board.
pub fn card() -> Frame {
    let color = Color32::from_black_alpha(120);
    Frame::new()
        .fill(CARD)
        .stroke(Stroke::new(1.0, RAISED))
        .corner_radius(10)
        .inner_margin(Margin::symmetric(14, 9))
        .shadow(Shadow { offset: [0, 6], blur: 22, spread: 0, color })
}

pub fn heading(ui: &mut Ui, title: &str) {
    ui.add_space(12.0);
    ui.label(bold(title.to_uppercase(), 10.5).color(BRASS).extra_letter_spacing(1.0));
    ui.add_space(1.0);
}

/// A thin bar across the panel, filled to `share`.
pub fn meter(ui: &mut Ui, share: f32, color: Color32) {
    let (track, _) = ui.allocate_exact_size(vec2(ui.available_width(), 4.0), egui::Sense::hover());
    ui.painter().rect_filled(track, 2, LINE);
    if share > 0.0 {
        let width = (track.width() * share.min(1.0)).max(2.0);
        ui.painter().rect_filled(track.with_max_x(track.left() + width), 2, color);
    }
}

/// A name on the left, cut short if need be, and whatever `right` adds from the right.
pub fn row(ui: &mut Ui, name: RichText, right: impl FnOnce(&mut Ui)) {
    let left = |ui: &mut Ui| drop(ui.label(name));
    egui::Sides::new().shrink_left().truncate().show(ui, left, right);
}
