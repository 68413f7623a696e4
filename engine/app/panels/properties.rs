//! The editor's right panel: the fields and behaviours of the selection, or the fields of the board.

use egui::{
    Button, CollapsingHeader, Color32, ComboBox, DragValue, Id, Label, Sense, TextEdit, Ui, vec2,
};

use super::theme::{self, bold, code, dim, heading};
use super::{inspector, one_line};
use crate::app::state::UiState;
use crate::live::{Editing, Request, Sheet};
use crate::machine::Property;
use crate::world::schema::field::{Range, Type};
use crate::world::schema::spelling::{Lua, tidy};
use crate::world::schema::value::{Paint, VOICE_NAMES, Value};

/// These come first, then those of the kind's own, and then the common ones. The rest are folded away.
const FIRST: [&str; 4] = ["name", "x", "y", "angle"];
const COMMON: [&str; 8] =
    ["color", "material", "glow", "kick", "score", "restitution", "friction", "mass"];
const SWATCHES: [u32; 10] = [
    0xff5277, 0xff8a3d, 0xffc857, 0x4be38a, 0x2de2e6, 0x5e9bff, 0xb06cff, 0xf2f4f8, 0x8f9bb3,
    0x161b2b,
];
const NAME_WIDTH: f32 = 96.0;
const VALUE_WIDTH: f32 = 128.0;

pub(super) fn show(ui: &mut Ui, state: &mut UiState, sheet: &Sheet) {
    ui.add_space(10.0);
    ui.horizontal(|ui| {
        ui.label(bold(one_line(&sheet.title, 24), 14.0));
        sheet.origin.iter().for_each(|origin| inspector::origin(ui, origin));
    });
    let rank = |it: &Property| {
        let place = |names: &[&str]| names.iter().position(|name| **name == *it.name);
        let is_set = it.default.as_ref().is_some_and(|default| !default.means(&it.value));
        let own = (it.is_special || is_set).then_some(FIRST.len());
        place(&FIRST).or(place(&COMMON).map(|place| FIRST.len() + 1 + place)).or(own)
    };
    let mut all: Vec<_> = sheet.properties.iter().filter(|it| is_shown(it)).collect();
    all.sort_by_key(|it| rank(it));
    let (rest, usual) = all.split_at(all.partition_point(|it| rank(it).is_none()));
    usual.iter().for_each(|property| row(ui, state, sheet, property));
    if sheet.properties.iter().any(|it| it.ty == Type::Behaviours) {
        behaviours(ui, state, sheet);
    }
    ui.add_space(8.0);
    CollapsingHeader::new(dim("More fields")).show_unindented(ui, |ui| {
        rest.iter().for_each(|property| row(ui, state, sheet, property));
    });
}

/// What only code can give is shown only where it has.
fn is_shown(property: &Property) -> bool {
    match property.ty {
        Type::Behaviours | Type::Table | Type::Ball => false,
        Type::Function(_) => property.is_code,
        Type::Handle | Type::Crop | Type::Point => property.value != Value::Nil,
        _ => true,
    }
}

fn row(ui: &mut Ui, state: &mut UiState, sheet: &Sheet, property: &Property) {
    let value = state.value_on_its_way(&property.name).unwrap_or(&property.value).clone();
    let mut new = None;
    ui.push_id(&property.name, |ui| {
        ui.horizontal(|ui| {
            let start = ui.cursor().left();
            let name = ui.add(Label::new(code(one_line(&property.name, 13)).color(theme::DIM)));
            if !property.doc.is_empty() {
                name.on_hover_text(property.doc.replace('`', ""));
            }
            ui.add_space((start + NAME_WIDTH - ui.cursor().left()).max(0.0));
            new = control(ui, property, &value, sheet.grid);
            let default = property
                .default
                .as_ref()
                .filter(|it| !it.means(&value) && !FIRST[1..3].contains(&&*property.name));
            if let Some(default) = default.filter(|_| {
                !property.is_code && !matches!(value, Value::Points(_) | Value::Thing(_))
            }) && ui
                .add(Button::new(dim("×")).frame(false))
                .on_hover_text("Back to the default")
                .clicked()
            {
                new = Some(default.clone());
            }
        });
        if property.ty == Type::Color && value != Value::Nil {
            new = swatches(ui).or(new.take());
        }
    });
    if let Some(new) = new.filter(|new| !new.means(&value)) {
        state.set_field(&property.name, new);
    }
}

/// Returns the value that the user has given it.
fn control(ui: &mut Ui, property: &Property, value: &Value, grid: f64) -> Option<Value> {
    let name = &*property.name;
    let text = value.to_text().map_or_else(String::new, |it| it.to_string());
    let or_nil = |text: String| {
        if text.is_empty() && property.is_optional { Value::Nil } else { Value::text(&text) }
    };
    match (property.ty, value) {
        _ if property.is_code => ui.label(dim("set by code")).changed().then_some(Value::Nil),
        (Type::Choice(choices), _) => choice(ui, choices, &text, property.is_optional)
            .map(|it| it.map_or(property.default.clone().unwrap_or_default(), Value::text)),
        (Type::Bool | Type::Trail, Value::Nil)
        | (Type::Bool | Type::Trail | Type::Any, Value::Bool(_)) => {
            let mut is_on = *value == Value::Bool(true);
            ui.checkbox(&mut is_on, "").changed().then_some(Value::Bool(is_on))
        }
        (Type::Sound, Value::Bool(_) | Value::Text(_)) => {
            let choices = [&["usual", "silent"][..], &VOICE_NAMES].concat();
            let now =
                if let Value::Bool(is_on) = value { choices[usize::from(!is_on)] } else { &text };
            let chosen = choice(ui, &choices, now, false)??;
            Some(if VOICE_NAMES.contains(&chosen) {
                Value::text(chosen)
            } else {
                Value::Bool(chosen == "usual")
            })
        }
        (Type::Number(_) | Type::Whole { .. } | Type::Color, Value::Nil) => {
            ui.add(Button::new(dim("add"))).clicked().then(|| first_value(property, grid))
        }
        (_, &(Value::Number(old) | Value::Count(old))) => {
            number(ui, property, old, grid).map(Value::Number)
        }
        (_, Value::Paint(paint)) => {
            let mut color = paint.color;
            let changed = ui.color_edit_button_srgba_unmultiplied(&mut color).changed();
            let typed = typed(ui, &paint.to_hex(), false, 0.6 * VALUE_WIDTH)
                .and_then(|it| Paint::parse(it.trim()).ok());
            typed.or(changed.then_some(Paint { color, spelling: None })).map(Value::Paint)
        }
        (Type::Text, _) | (Type::Any, Value::Text(_)) => {
            typed(ui, &text.replace('\n', "\\n"), name == "text", VALUE_WIDTH)
                .map(|it| or_nil(it.replace("\\n", "\n")))
        }
        (Type::File(_) | Type::Sound, Value::File(_) | Value::Nil) => {
            let file = if let Value::File(file) = value { file.name().to_string() } else { text };
            typed(ui, &file, false, VALUE_WIDTH).map(or_nil)
        }
        (Type::Names, _) => {
            let names = if let Value::Names(names) = value { names.join(", ") } else { text };
            let names = typed(ui, &names, false, VALUE_WIDTH)?;
            let names: Vec<_> = names
                .split(',')
                .map(str::trim)
                .filter(|it| !it.is_empty())
                .map(Into::into)
                .collect();
            Some(if names.is_empty() { Value::Nil } else { Value::Names(names.into()) })
        }
        (_, &(Value::Vector(old) | Value::Place(old))) => {
            let [x, y] = old.to_array().map(|old| number(ui, property, old, grid));
            x.or(y).map(|_| Value::Vector(glam::DVec2::new(x.unwrap_or(old.x), y.unwrap_or(old.y))))
        }
        _ => {
            let shown = match value {
                Value::Points(points) => format!("{} points", points.len()),
                Value::Thing(_) | Value::Note(_) => "set by code".into(),
                _ => Lua(value).to_string(),
            };
            ui.add(Label::new(dim(one_line(&shown, 100))).truncate());
            None
        }
    }
}

/// What a field that was nil starts at.
fn first_value(property: &Property, grid: f64) -> Value {
    Value::Number(match &*property.name {
        _ if property.ty == Type::Color => return Value::Paint(Paint::hex(0xffffff)),
        "restitution" | "friction" => 0.5,
        "radius" => 2.0 * grid,
        "width" | "height" | "wrap" => 16.0 * grid,
        "count" => 10.0,
        "min" => -1.0,
        _ => 1.0,
    })
}

fn number(ui: &mut Ui, property: &Property, old: f64, grid: f64) -> Option<f64> {
    let is_coarse = ["angle", "from", "to", "swing", "speed", "spin", "phase", "score"]
        .contains(&&*property.name);
    let step = if is_coarse { 1.0 } else { tidy(grid / 25.0, grid / 20.0) };
    let (least, most, step) = match property.ty {
        Type::Whole { least, most } => (least, most, 1.0),
        Type::Number(Range::Positive) => (step, f64::MAX, step),
        Type::Number(Range::NotNegative) => (0.0, f64::MAX, step),
        Type::Number(Range::Share) => (0.0, 1.0, 0.01),
        _ => (f64::MIN, f64::MAX, step),
    };
    let mut value = old;
    let speed = (step / 2.0).max(old.abs() / 200.0);
    let field =
        DragValue::new(&mut value).range(least..=most).clamp_existing_to_range(false).speed(speed);
    let response = ui.add(
        field
            .update_while_editing(false)
            .custom_parser(|typed| typed.trim().replace(',', ".").parse().ok())
            .custom_formatter(|it, _| Lua(&Value::Number(tidy(it, step / 100.0))).to_string()),
    );
    let is_whole = matches!(property.ty, Type::Whole { .. });
    response
        .changed()
        .then(|| if response.dragged() || is_whole { tidy(value, step) } else { value })
}

/// The inner `None` is for no choice at all.
fn choice<'a>(
    ui: &mut Ui,
    choices: &[&'a str],
    now: &str,
    is_optional: bool,
) -> Option<Option<&'a str>> {
    let mut chosen = None;
    let shown = if now.is_empty() { dim("none") } else { one_line(now, 16).into() };
    ComboBox::from_id_salt("choice").width(VALUE_WIDTH).height(400.0).selected_text(shown).show_ui(
        ui,
        |ui| {
            for choice in
                is_optional.then_some(None).into_iter().chain(choices.iter().copied().map(Some))
            {
                if ui
                    .selectable_label(choice.unwrap_or_default() == now, choice.unwrap_or("none"))
                    .clicked()
                {
                    chosen = Some(choice);
                }
            }
        },
    );
    chosen
}

/// A line of text. What is typed counts when the field is left, or if it `is_live`, at once.
fn typed(ui: &mut Ui, now: &str, is_live: bool, width: f32) -> Option<String> {
    let id: Id = ui.make_persistent_id("typed");
    let mut text = ui.data(|data| data.get_temp::<String>(id)).unwrap_or_else(|| now.into());
    let response = ui
        .add(TextEdit::singleline(&mut text).desired_width(width).font(egui::TextStyle::Monospace));
    let has_focus = response.has_focus();
    ui.data_mut(|data| match has_focus {
        true => drop(data.insert_temp(id, text.clone())),
        false => data.remove::<String>(id),
    });
    let is_given_up = ui.input(|input| input.key_pressed(egui::Key::Escape));
    let counts = (response.lost_focus() && !is_given_up) || (is_live && response.changed());
    (counts && text != now).then_some(text)
}

fn swatches(ui: &mut Ui) -> Option<Value> {
    let mut chosen = None;
    ui.horizontal(|ui| {
        ui.add_space(NAME_WIDTH);
        ui.spacing_mut().item_spacing.x = 2.0;
        for paint in SWATCHES.map(Paint::hex) {
            let (rect, response) = ui.allocate_exact_size(vec2(14.0, 14.0), Sense::CLICK);
            let [red, green, blue, _] = paint.color;
            let rim = egui::Stroke::new(
                1.0,
                if response.hovered() { theme::BRIGHT } else { theme::RAISED },
            );
            ui.painter().circle(rect.center(), 6.5, Color32::from_rgb(red, green, blue), rim);
            chosen = response.clicked().then_some(Value::Paint(paint)).or(chosen.take());
        }
    });
    chosen
}

fn behaviours(ui: &mut Ui, state: &UiState, sheet: &Sheet) {
    let send = |editing| state.send(Request::Edit(editing));
    heading(ui, "Behaviours");
    for (place, source) in sheet.worn.iter().enumerate() {
        ui.push_id(place, |ui| {
            ui.horizontal(|ui| {
                if source.contains('\n') {
                    ui.add(Label::new(code(one_line(source, 28))));
                } else if let Some(code) = typed(ui, source, false, NAME_WIDTH + VALUE_WIDTH) {
                    send(Editing::Restyle(place, Some(code).filter(|it| !it.trim().is_empty())));
                }
                if ui.add(Button::new(dim("×")).frame(false)).on_hover_text("Take it off").clicked()
                {
                    send(Editing::Restyle(place, None));
                }
            });
        });
    }
    let menu = ComboBox::from_id_salt("wear").width(NAME_WIDTH + VALUE_WIDTH).height(400.0);
    menu.selected_text("Add a behaviour").show_ui(ui, |ui| {
        for name in &sheet.behaviours {
            if ui.selectable_label(false, one_line(name, 30)).clicked() {
                send(Editing::Wear(name.as_str().into()));
            }
        }
    });
}
