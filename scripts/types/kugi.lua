---@meta
--- Kugi's Lua API, for lua-language-server. It is generated, by `KUGI_UPDATE=1 cargo test --lib reference`.

--- `"#rgb"`, `"#rrggbb"`, `"#rrggbbaa"`, a CSS name, or `{ r, g, b [, a] }` from 0 to 1.
---@alias kugi.Color string|number[]

--- A place. Kugi also takes `{ x, y }`, and the points that it returns read either way.
---@alias kugi.Point { x: number, y: number }

--- The constructor of a kind that `kugi.define` made.
---@alias kugi.Constructor fun(fields: kugi.PartFields|table): any

--- What `kugi.chain` makes. Both lists start at its `from` end.
---@class kugi.Chain
---@field links kugi.Wall[]
---@field hinges kugi.Hinge[]
---@field remove fun(self: kugi.Chain) Removes every link, and the hinges with them.

--- A timer or a task.
---@class kugi.Timer
---@field cancel fun(self: kugi.Timer) Stops it. Doing so again does nothing.

---@alias kugi.Key "left"|"right"|"up"|"down"|"enter"|"lshift"|"rshift"|"z"|"x"|"0"|"1"|"2"|"3"|"4"|"5"|"6"|"7"|"8"|"9"|"space"|"a"|"b"|"c"|"d"|"e"|"f"|"g"|"h"|"i"|"j"|"k"|"l"|"m"|"n"|"o"|"p"|"q"|"r"|"s"|"t"|"u"|"v"|"w"|"y"

---@alias kugi.Voice "click"|"thud"|"bell"|"beep"|"pop"|"piano"

---@alias kugi.Event "start"|"tick"|"key"|"click"|"spawn"|"collide"|"lost"|"hit"|"pocket"

---@alias kugi.AnyPart kugi.Peg|kugi.Wall|kugi.Polygon|kugi.Box|kugi.Arc|kugi.Spinner|kugi.Shield|kugi.Car|kugi.Sensor|kugi.Pocket|kugi.Emitter|kugi.Label|kugi.Picture|kugi.Bumper|kugi.Booster|kugi.Flipper

--- One impact.
---@class kugi.Hit
---@field time number # The instant of the impact.
---@field x number # Where they touch.
---@field y number # Where they touch.
---@field nx number # The unit normal, towards the ball (for two balls, the second).
---@field ny number # The unit normal, towards the ball (for two balls, the second).
---@field speed number # The speed of approach, along the normal.
---@field side? "front"|"back"|"left"|"right" # For a car: which of its own sides was struck.

--- Callbacks that any part can take on.
---@class kugi.Behaviour
---@field on_create? (fun(self: any)) # Called once the part exists.
---@field on_hit? (fun(self: any, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact.
---@field on_tick? (fun(self: any, dt: number)) # Called before each tick.
---@field on_enter? (fun(self: any, ball: kugi.Ball)) # Called as a ball crosses in.
---@field on_leave? (fun(self: any, ball: kugi.Ball)) # Called as a ball crosses out.
---@field on_emit? (fun(self: any, ball: kugi.Ball)) # Called with each new ball.

--- Any handle.
---@class kugi.Handle
---@field id integer # Rises with each new thing, and is never used again. Read only.
---@field kind string # The name of its constructor. Read only.
---@field name? string # For `kugi.find`, reports, and matching across a reload.
---@field tag? string # For `kugi.parts` and `kugi.balls`.
---@field data table # Your own table.
---@field alive boolean # False once it is removed. It then reads its last values and ignores writes. Read only.
local Handle = {}

--- Removes it, with its joints and all that rides on it. Doing so again does nothing.
function Handle:remove() end

--- What any handle can be given.
---@class kugi.HandleFields
---@field name? string # For `kugi.find`, reports, and matching across a reload.
---@field tag? string # For `kugi.parts` and `kugi.balls`.
---@field data? table # Your own table. Default: `{}`.

--- Any part.
---@class kugi.Part: kugi.Handle
---@field x number # Its centre or hinge. Writing it strikes nothing, but a [small write](physics.md#writes) moves balls out of the way.
---@field y number # Upwards from the bottom of the board.
---@field angle number # Degrees anticlockwise.
---@field parent? kugi.Part|kugi.Ball # A part or ball that `x`, `y` and `angle` are relative to. The part moves and goes with it.
---@field color kugi.Color # Its colour.
---@field visible boolean # Whether it is drawn.
---@field glow boolean # Draws it as a lamp that flares when hit.
---@field image? string # A PNG, JPEG or SVG [file](art.md#files) that fills its shape, over its colour, and turns with it.
---@field crop? number[]|{ x: number, y: number, width: number, height: number } # The pixels of the image to use, from its top left.
---@field material? "metal"|"flat"|"wood"|"glass"|"neon" # What it looks made of. If nil, the board's, unless it glows or is not solid.
---@field outline? kugi.Color # The colour of its rim.
---@field layer integer # Higher layers cover lower ones.
---@field screen boolean # Fixes it to the view, with what rides on it. `x` and `y` then run from 0 to 1 across that. It must not be solid.
---@field locked? boolean # The pointer cannot select or drag it. If nil, the board's for scenery, and else false.
---@field twin kugi.Part|kugi.Ball # Its image, if `kugi.mirror` made one, or the part that it is the image of. Read only.
---@field solid boolean # If false, balls pass through it and it is drawn flat.
---@field enabled boolean # If false, it does nothing at all and is not drawn.
---@field restitution? number # The share of the approach speed that a bounce keeps. Over 1 it adds speed, up to `max_speed`. If nil, the ball's.
---@field friction? number # Coulomb friction. If nil, the ball's.
---@field kick number # Speed added along the normal after a bounce, to one ball at most once a tick.
---@field surface_speed number # Makes a conveyor. The surface runs clockwise, so its top moves right.
---@field score number # Added to the score at each hit.
---@field hits integer # Hits so far, the present one included. For a sensor, pocket or emitter: balls. Read only.
---@field sound boolean|kugi.Voice|string|kugi.SoundFields # What a hit sounds like: false for silence, a voice, a sound file, or the fields of `kugi.sound`.
---@field group? string # The name of a group that others can pass through.
---@field ignores? string[] # The groups that it passes through.
---@field path? (fun(t: number): number?, number?, number?) # Returns its offset `dx, dy, dangle` at time `t`. It sweeps there, striking what it meets.
---@field behaviours? kugi.Behaviour[] # Tables of callbacks, run in order before its own.
---@field on_hit? (fun(self: kugi.Part, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Part, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Part, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
local Part = {}

--- Removes it in a shower of its own pieces, which touch nothing.
function Part:shatter() end

--- Adds a behaviour after the others, unless it wears that one already.
---@param behaviour kugi.Behaviour
function Part:wear(behaviour) end

--- Takes a behaviour off.
---@param behaviour kugi.Behaviour
function Part:shed(behaviour) end

--- Counts, scores, flashes and calls back as a hit by that ball would, with no bounce. A sensor or pocket gets `on_enter`, and leaves the ball alone.
---@param ball kugi.Ball
function Part:trigger(ball) end

--- What any part can be given.
---@class kugi.PartFields: kugi.HandleFields
---@field x? number # Its centre or hinge. Writing it strikes nothing, but a [small write](physics.md#writes) moves balls out of the way. Default: 0.
---@field y? number # Upwards from the bottom of the board. Default: 0.
---@field angle? number # Degrees anticlockwise. Default: 0.
---@field parent? kugi.Part|kugi.Ball # A part or ball that `x`, `y` and `angle` are relative to. The part moves and goes with it.
---@field color? kugi.Color # Its colour. Default: `"#8f9bb3"`.
---@field visible? boolean # Whether it is drawn. Default: true.
---@field glow? boolean # Draws it as a lamp that flares when hit. Default: false.
---@field image? string # A PNG, JPEG or SVG [file](art.md#files) that fills its shape, over its colour, and turns with it.
---@field crop? number[]|{ x: number, y: number, width: number, height: number } # The pixels of the image to use, from its top left.
---@field material? "metal"|"flat"|"wood"|"glass"|"neon" # What it looks made of. If nil, the board's, unless it glows or is not solid.
---@field outline? kugi.Color # The colour of its rim.
---@field layer? integer # Higher layers cover lower ones. Default: 0.
---@field screen? boolean # Fixes it to the view, with what rides on it. `x` and `y` then run from 0 to 1 across that. It must not be solid. Default: false.
---@field locked? boolean # The pointer cannot select or drag it. If nil, the board's for scenery, and else false.
---@field solid? boolean # If false, balls pass through it and it is drawn flat. Default: true.
---@field enabled? boolean # If false, it does nothing at all and is not drawn. Default: true.
---@field restitution? number # The share of the approach speed that a bounce keeps. Over 1 it adds speed, up to `max_speed`. If nil, the ball's.
---@field friction? number # Coulomb friction. If nil, the ball's.
---@field kick? number # Speed added along the normal after a bounce, to one ball at most once a tick. Default: 0.
---@field surface_speed? number # Makes a conveyor. The surface runs clockwise, so its top moves right. Default: 0.
---@field score? number # Added to the score at each hit. Default: 0.
---@field sound? boolean|kugi.Voice|string|kugi.SoundFields # What a hit sounds like: false for silence, a voice, a sound file, or the fields of `kugi.sound`. Default: true.
---@field group? string # The name of a group that others can pass through.
---@field ignores? string[] # The groups that it passes through.
---@field path? (fun(t: number): number?, number?, number?) # Returns its offset `dx, dy, dangle` at time `t`. It sweeps there, striking what it meets.
---@field behaviours? kugi.Behaviour[] # Tables of callbacks, run in order before its own.

--- Any body.
---@class kugi.Body: kugi.Part
---@field mass? number # Makes it a body, which falls and turns. With a body as `parent`, it adds to that one's mass.
---@field inertia? number # Its moment of inertia about its centre of mass. If nil, the mass is spread evenly.
---@field vx number # The velocity of a body's centre of mass, to the right.
---@field vy number # The same, upwards.
---@field spin number # A body's degrees a second, anticlockwise.
---@field drag number # Slows a body as it does a ball.
---@field gravity_scale number # A body's share of gravity.
local Body = {}

--- Gives a body an impulse, at a point of the board or else at its centre of mass.
---@param ix number
---@param iy number
---@param x? number
---@param y? number
function Body:push(ix, iy, x, y) end

--- What any body can be given.
---@class kugi.BodyFields: kugi.PartFields
---@field mass? number # Makes it a body, which falls and turns. With a body as `parent`, it adds to that one's mass.
---@field inertia? number # Its moment of inertia about its centre of mass. If nil, the mass is spread evenly.
---@field vx? number # The velocity of a body's centre of mass, to the right. Default: 0.
---@field vy? number # The same, upwards. Default: 0.
---@field spin? number # A body's degrees a second, anticlockwise. Default: 0.
---@field drag? number # Slows a body as it does a ball. Default: 0.
---@field gravity_scale? number # A body's share of gravity. Default: 1.

--- Any joint.
---@class kugi.Joint: kugi.Handle
---@field spring? number # Makes it springy: the hertz at which the joined mass would swing, up to 1,000.
---@field damping number # The spring's damping ratio. At 1 it comes to rest without swinging.
---@field color kugi.Color # Its colour.
---@field visible boolean # Whether it is drawn.
---@field layer integer # Higher layers cover lower ones.
---@field locked? boolean # The pointer cannot select or drag it.
---@field twin kugi.Part|kugi.Ball # As a part's. Read only.
---@field enabled boolean # If false, it holds nothing and is not drawn.

--- What any joint can be given.
---@class kugi.JointFields: kugi.HandleFields
---@field spring? number # Makes it springy: the hertz at which the joined mass would swing, up to 1,000.
---@field damping? number # The spring's damping ratio. At 1 it comes to rest without swinging. Default: 0.
---@field color? kugi.Color # Its colour. Default: `"#c9d1de"`.
---@field visible? boolean # Whether it is drawn. Default: true.
---@field layer? integer # Higher layers cover lower ones. Default: 0.
---@field locked? boolean # The pointer cannot select or drag it.
---@field enabled? boolean # If false, it holds nothing and is not drawn. Default: true.

--- Sets up the board. It is optional, and comes before any part.
---@class kugi.Board: kugi.Handle
---@field ball_radius number # The default radius of a ball. Other default lengths and speeds scale with it.
---@field title? string # Shown in the window.
---@field width number # From the left edge, at x = 0.
---@field height number # From the bottom edge, at y = 0.
---@field gravity number|{ x: number?, y: number? }|number[] # A number, downwards, or `{ x =, y = }`.
---@field edges "sides"|"box"|"none" # Walls round the board. Sides rise without end.
---@field background kugi.Color # The board's colour.
---@field material "metal"|"flat"|"wood"|"glass"|"neon" # What balls and solid parts look made of, unless they say.
---@field bleed boolean # Draws it with no margin, border or vignette.
---@field locked boolean # The default for scenery: labels, pictures, and shapes that are not solid.
---@field max_speed number # Kicks and boosts never raise a speed past this.
---@field restitution number # The default for balls, cars and bodies.
---@field friction number # The default for balls and bodies.
---@field drag number # The default for balls.
---@field rolling number # The default for balls.

--- What `kugi.board` takes.
---@class kugi.BoardFields: kugi.HandleFields
---@field ball_radius? number # The default radius of a ball. Other default lengths and speeds scale with it. Default: 0.2.
---@field title? string # Shown in the window.
---@field width? number # From the left edge, at x = 0. Default: 16, scaled with `ball_radius`.
---@field height? number # From the bottom edge, at y = 0. Default: 24, scaled with `ball_radius`.
---@field gravity? number|{ x: number?, y: number? }|number[] # A number, downwards, or `{ x =, y = }`. Default: 10.
---@field edges? "sides"|"box"|"none" # Walls round the board. Sides rise without end. Default: `"sides"`.
---@field background? kugi.Color # The board's colour. Default: `"#161b2b"`.
---@field material? "metal"|"flat"|"wood"|"glass"|"neon" # What balls and solid parts look made of, unless they say. Default: `"metal"`.
---@field bleed? boolean # Draws it with no margin, border or vignette. Default: false.
---@field locked? boolean # The default for scenery: labels, pictures, and shapes that are not solid. Default: false.
---@field max_speed? number # Kicks and boosts never raise a speed past this. Default: 1000, scaled with `ball_radius`.
---@field restitution? number # The default for balls, cars and bodies. Default: 0.5.
---@field friction? number # The default for balls and bodies. Default: 0.1.
---@field drag? number # The default for balls. Default: 0.
---@field rolling? number # The default for balls. Default: 0.

--- A free disc.
---@class kugi.Ball: kugi.Handle
---@field x number # Its centre. Writing it places the ball without crossing anything.
---@field y number # Upwards from the bottom of the board.
---@field vx number # Velocity to the right.
---@field vy number # Velocity upwards.
---@field speed number # The length of its velocity. Read only.
---@field spin number # Degrees a second, anticlockwise.
---@field radius number # Its radius.
---@field mass number # Its mass.
---@field restitution number # The share of the approach speed that a bounce keeps. Of two balls, the lower counts.
---@field friction number # Coulomb friction. Of two balls, the lower counts.
---@field drag number # Scales velocity and spin by `exp(-drag * dt)` each step.
---@field color kugi.Color # Its colour.
---@field image? string # A PNG, JPEG or SVG [file](art.md#files) that fills it, over its colour, and turns with it.
---@field crop? number[]|{ x: number, y: number, width: number, height: number } # The pixels of the image to use, from its top left.
---@field material? "metal"|"flat"|"wood"|"glass"|"neon" # What it looks made of. If nil, the board's.
---@field outline? kugi.Color # The colour of its rim.
---@field layer integer # Higher layers cover lower ones.
---@field trail boolean|number # Draws a trail: true, or its length in seconds, up to 10.
---@field rotation number # Degrees turned. Parts that ride on it do not turn with it.
---@field gravity_scale number # Its share of gravity.
---@field ax number # A steady acceleration of its own, to the right.
---@field ay number # The same, upwards.
---@field rolling number # Rolling resistance. Rolling on the level, it slows by this times gravity.
---@field group? string # The name of a group that others can pass through.
---@field ignores? string[] # The groups that it passes through. Either side's wish is enough.
---@field enabled boolean # If false, it is parked: still, unseen and touching nothing. It keeps its velocity for later.
---@field visible boolean # Whether it is drawn.
local Ball = {}

--- Gives it an impulse.
---@param ix number
---@param iy number
function Ball:push(ix, iy) end

--- Adds a ball like it, with no `name` and a shallow copy of its `data`.
---@param overrides? kugi.BallFields
---@return kugi.Ball ball
function Ball:clone(overrides) end

--- What `kugi.ball` takes.
---@class kugi.BallFields: kugi.HandleFields
---@field x? number # Its centre. Writing it places the ball without crossing anything. Default: 0.
---@field y? number # Upwards from the bottom of the board. Default: 0.
---@field vx? number # Velocity to the right. Default: 0.
---@field vy? number # Velocity upwards. Default: 0.
---@field spin? number # Degrees a second, anticlockwise. Default: 0.
---@field radius? number # Its radius. Default: the board's.
---@field mass? number # Its mass. Default: 1.
---@field restitution? number # The share of the approach speed that a bounce keeps. Of two balls, the lower counts. Default: the board's.
---@field friction? number # Coulomb friction. Of two balls, the lower counts. Default: the board's.
---@field drag? number # Scales velocity and spin by `exp(-drag * dt)` each step. Default: the board's.
---@field color? kugi.Color # Its colour. Default: `"#d8dee8"`.
---@field image? string # A PNG, JPEG or SVG [file](art.md#files) that fills it, over its colour, and turns with it.
---@field crop? number[]|{ x: number, y: number, width: number, height: number } # The pixels of the image to use, from its top left.
---@field material? "metal"|"flat"|"wood"|"glass"|"neon" # What it looks made of. If nil, the board's.
---@field outline? kugi.Color # The colour of its rim.
---@field layer? integer # Higher layers cover lower ones. Default: 0.
---@field trail? boolean|number # Draws a trail: true, or its length in seconds, up to 10. Default: false.
---@field rotation? number # Degrees turned. Parts that ride on it do not turn with it. Default: 0.
---@field gravity_scale? number # Its share of gravity. Default: 1.
---@field ax? number # A steady acceleration of its own, to the right. Default: 0.
---@field ay? number # The same, upwards. Default: 0.
---@field rolling? number # Rolling resistance. Rolling on the level, it slows by this times gravity. Default: the board's.
---@field group? string # The name of a group that others can pass through.
---@field ignores? string[] # The groups that it passes through. Either side's wish is enough.
---@field enabled? boolean # If false, it is parked: still, unseen and touching nothing. It keeps its velocity for later. Default: true.
---@field visible? boolean # Whether it is drawn. Default: true.

--- A solid disc.
---@class kugi.Peg: kugi.Body
---@field on_hit? (fun(self: kugi.Peg, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Peg, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Peg, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field radius number # Its radius.
---@field color kugi.Color # Its colour.

--- What `kugi.peg` takes.
---@class kugi.PegFields: kugi.BodyFields
---@field on_hit? (fun(self: kugi.Peg, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Peg, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Peg, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field radius? number # Its radius. Default: 0.15, scaled with `ball_radius`.
---@field color? kugi.Color # Its colour. Default: `"#d9a441"`.

--- A two-sided line through its points.
---@class kugi.Wall: kugi.Body
---@field on_hit? (fun(self: kugi.Wall, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Wall, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Wall, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field points (kugi.Point|number[])[] # `{ { x, y }, ... }`, relative to its `x` and `y`.
---@field closed boolean # Joins the last point to the first.
---@field thickness number # From one face to the other.
---@field one_way boolean # Blocks only balls from its left, looking from each point to the next.

--- What `kugi.wall` takes.
---@class kugi.WallFields: kugi.BodyFields
---@field on_hit? (fun(self: kugi.Wall, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Wall, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Wall, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field points (kugi.Point|number[])[] # `{ { x, y }, ... }`, relative to its `x` and `y`.
---@field closed? boolean # Joins the last point to the first. Default: false.
---@field thickness? number # From one face to the other. Default: 0.
---@field one_way? boolean # Blocks only balls from its left, looking from each point to the next. Default: false.

--- A solid shape, concave or convex.
---@class kugi.Polygon: kugi.Body
---@field on_hit? (fun(self: kugi.Polygon, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Polygon, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Polygon, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field points (kugi.Point|number[])[] # `{ { x, y }, ... }`, relative to its `x` and `y`, in either winding.

--- What `kugi.polygon` takes.
---@class kugi.PolygonFields: kugi.BodyFields
---@field on_hit? (fun(self: kugi.Polygon, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Polygon, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Polygon, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field points (kugi.Point|number[])[] # `{ { x, y }, ... }`, relative to its `x` and `y`, in either winding.

--- A solid rectangle.
---@class kugi.Box: kugi.Body
---@field on_hit? (fun(self: kugi.Box, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Box, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Box, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field width number # Its size along its own x.
---@field height number # Its size along its own y.

--- What `kugi.box` takes.
---@class kugi.BoxFields: kugi.BodyFields
---@field on_hit? (fun(self: kugi.Box, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Box, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Box, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field width? number # Its size along its own x. Default: 1, scaled with `ball_radius`.
---@field height? number # Its size along its own y. Default: 1, scaled with `ball_radius`.

--- A true circular rail, two-sided.
---@class kugi.Arc: kugi.Body
---@field on_hit? (fun(self: kugi.Arc, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Arc, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Arc, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field radius number # From its `x` and `y` to the middle of the rail.
---@field from number # Where it starts, in degrees.
---@field to number # Where it ends, going anticlockwise, through 0 if need be.
---@field thickness number # From one face to the other.

--- What `kugi.arc` takes.
---@class kugi.ArcFields: kugi.BodyFields
---@field on_hit? (fun(self: kugi.Arc, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Arc, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Arc, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field radius? number # From its `x` and `y` to the middle of the rail. Default: 1, scaled with `ball_radius`.
---@field from? number # Where it starts, in degrees. Default: 0.
---@field to? number # Where it ends, going anticlockwise, through 0 if need be. Default: 360.
---@field thickness? number # From one face to the other. Default: 0.

--- Arms on a hinge, turned by balls or by a motor.
---@class kugi.Spinner: kugi.Part
---@field on_hit? (fun(self: kugi.Spinner, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Spinner, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Spinner, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field arms integer # How many. The first lies along `angle`.
---@field length number # Of each arm, from the hinge.
---@field thickness number # Of each arm.
---@field inertia number # Its moment of inertia.
---@field damping number # Slows its spin as `drag` does a ball's.
---@field spin number # Degrees a second, anticlockwise.
---@field motor? number # Turns it at this many degrees a second, whatever hits it.
---@field min? number # The least `angle`.
---@field max? number # The most `angle`.
---@field color kugi.Color # Its colour.

--- What `kugi.spinner` takes.
---@class kugi.SpinnerFields: kugi.PartFields
---@field on_hit? (fun(self: kugi.Spinner, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Spinner, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Spinner, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field arms? integer # How many. The first lies along `angle`. Default: 4.
---@field length? number # Of each arm, from the hinge. Default: 1, scaled with `ball_radius`.
---@field thickness? number # Of each arm. Default: 0.1, scaled with `ball_radius`.
---@field inertia? number # Its moment of inertia. Default: 1, scaled as a length squared.
---@field damping? number # Slows its spin as `drag` does a ball's. Default: 0.2.
---@field spin? number # Degrees a second, anticlockwise. Default: 0.
---@field motor? number # Turns it at this many degrees a second, whatever hits it.
---@field min? number # The least `angle`.
---@field max? number # The most `angle`.
---@field color? kugi.Color # Its colour. Default: `"#5fc9c0"`.

--- A peg that circles a part or a ball.
---@class kugi.Shield: kugi.Part
---@field on_hit? (fun(self: kugi.Shield, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Shield, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Shield, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field around kugi.Part|kugi.Ball # The part or ball that it circles. It deflects every other ball, and goes with its host.
---@field distance number # From its host's centre to its own. Its `x`, `y` and `angle` follow from the orbit.
---@field speed number # Degrees a second. Writing it shifts `phase`, so that the shield does not jump.
---@field phase number # Its angle is `phase + speed * kugi.time()`.
---@field radius number # Its radius.
---@field color kugi.Color # Its colour.
---@field glow boolean # Draws it as a lamp that flares when hit.

--- What `kugi.shield` takes.
---@class kugi.ShieldFields: kugi.PartFields
---@field on_hit? (fun(self: kugi.Shield, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Shield, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Shield, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field around kugi.Part|kugi.Ball # The part or ball that it circles. It deflects every other ball, and goes with its host.
---@field distance? number # From its host's centre to its own. Its `x`, `y` and `angle` follow from the orbit. Default: 1, scaled with `ball_radius`.
---@field speed? number # Degrees a second. Writing it shifts `phase`, so that the shield does not jump. Default: 90.
---@field phase? number # Its angle is `phase + speed * kugi.time()`. Default: 0.
---@field radius? number # Its radius. Default: 0.15, scaled with `ball_radius`.
---@field color? kugi.Color # Its colour. Default: `"#5ec8ff"`.
---@field glow? boolean # Draws it as a lamp that flares when hit. Default: true.

--- A free box, seen from above. It ignores gravity, and crashes never turn it.
---@class kugi.Car: kugi.Part
---@field on_tick? (fun(self: kugi.Car, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Car, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field length number # From back to front.
---@field width number # From side to side.
---@field heading "east"|"north"|"west"|"south" # Where its front points.
---@field mass number # Its mass.
---@field vx number # Velocity to the right.
---@field vy number # Velocity upwards.
---@field thrust number # Acceleration along its heading.
---@field rolling number # Constant deceleration along it.
---@field skid number # Constant deceleration across it.
---@field restitution number # The share of the approach speed that a crash keeps. Against a car or ball, the lower counts.
---@field friction number # Coulomb friction where it touches. Against a car or ball, the lower counts.
---@field color kugi.Color # Its colour.
---@field on_hit? (fun(self: kugi.Car, other: kugi.Ball|kugi.Part|kugi.Board, hit: kugi.Hit)) # Called when it meets a ball, a car, a part or the board's edge.

--- What `kugi.car` takes.
---@class kugi.CarFields: kugi.PartFields
---@field on_tick? (fun(self: kugi.Car, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Car, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field length? number # From back to front. Default: 2, scaled with `ball_radius`.
---@field width? number # From side to side. Default: 1, scaled with `ball_radius`.
---@field heading? "east"|"north"|"west"|"south" # Where its front points. Default: `"east"`.
---@field mass? number # Its mass. Default: 1.
---@field vx? number # Velocity to the right. Default: 0.
---@field vy? number # Velocity upwards. Default: 0.
---@field thrust? number # Acceleration along its heading. Default: 0.
---@field rolling? number # Constant deceleration along it. Default: 0.
---@field skid? number # Constant deceleration across it. Default: 20 × `rolling`.
---@field restitution? number # The share of the approach speed that a crash keeps. Against a car or ball, the lower counts. Default: the board's.
---@field friction? number # Coulomb friction where it touches. Against a car or ball, the lower counts. Default: 0.
---@field color? kugi.Color # Its colour. Default: `"#e8554e"`.
---@field on_hit? (fun(self: kugi.Car, other: kugi.Ball|kugi.Part|kugi.Board, hit: kugi.Hit)) # Called when it meets a ball, a car, a part or the board's edge.

--- A region that sees each ball's centre cross it, at any speed.
---@class kugi.Sensor: kugi.Part
---@field on_hit? (fun(self: kugi.Sensor, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Sensor, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Sensor, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field width number # Its size along its own x.
---@field height number # Its size along its own y.
---@field radius? number # Makes it a disc instead.
---@field solid boolean # Has no effect: balls always pass through.
---@field color kugi.Color # Its colour.
---@field on_enter? (fun(self: kugi.Sensor, ball: kugi.Ball)) # Called as a ball's centre crosses in. A ball that is placed inside has not entered.
---@field on_leave? (fun(self: kugi.Sensor, ball: kugi.Ball)) # Called as a ball's centre crosses out.
local Sensor = {}

--- The balls whose centres are inside it now, in order of `id`.
---@return kugi.Ball[] balls
function Sensor:balls() end

--- What `kugi.sensor` takes.
---@class kugi.SensorFields: kugi.PartFields
---@field on_hit? (fun(self: kugi.Sensor, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Sensor, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Sensor, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field width? number # Its size along its own x. Default: 1, scaled with `ball_radius`.
---@field height? number # Its size along its own y. Default: 1, scaled with `ball_radius`.
---@field radius? number # Makes it a disc instead.
---@field solid? boolean # Has no effect: balls always pass through. Default: false.
---@field color? kugi.Color # Its colour. Default: `"#62c98d"`.
---@field on_enter? (fun(self: kugi.Sensor, ball: kugi.Ball)) # Called as a ball's centre crosses in. A ball that is placed inside has not entered.
---@field on_leave? (fun(self: kugi.Sensor, ball: kugi.Ball)) # Called as a ball's centre crosses out.

--- A sensor that takes each ball, and counts it under its `name`.
---@class kugi.Pocket: kugi.Sensor
---@field on_hit? (fun(self: kugi.Pocket, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Pocket, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Pocket, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field width number # Its size along its own x.
---@field height number # Its size along its own y.
---@field radius? number # Makes it a disc instead.
---@field solid boolean # Has no effect: balls always pass through.
---@field color kugi.Color # Its colour.
---@field on_enter? (fun(self: kugi.Pocket, ball: kugi.Ball)) # Called as a ball's centre crosses in. A ball that is placed inside has not entered.
---@field on_leave? (fun(self: kugi.Pocket, ball: kugi.Ball)) # Called as a ball's centre crosses out.

--- What `kugi.pocket` takes.
---@class kugi.PocketFields: kugi.PartFields
---@field on_hit? (fun(self: kugi.Pocket, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Pocket, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Pocket, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field width? number # Its size along its own x. Default: 1, scaled with `ball_radius`.
---@field height? number # Its size along its own y. Default: 1, scaled with `ball_radius`.
---@field radius? number # Makes it a disc instead.
---@field solid? boolean # Has no effect: balls always pass through. Default: false.
---@field color? kugi.Color # Its colour. Default: `"#62c98d"`.
---@field on_enter? (fun(self: kugi.Pocket, ball: kugi.Ball)) # Called as a ball's centre crosses in. A ball that is placed inside has not entered.
---@field on_leave? (fun(self: kugi.Pocket, ball: kugi.Ball)) # Called as a ball's centre crosses out.

--- Adds balls.
---@class kugi.Emitter: kugi.Part
---@field on_hit? (fun(self: kugi.Emitter, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Emitter, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Emitter, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field rate number # Balls a second. While its mouth is blocked it waits, with no backlog.
---@field count? integer # How many balls in all.
---@field spread number # The width of its mouth. Each ball starts at a random place across it.
---@field angle number # Where it points, in degrees.
---@field vx number # Each ball's velocity to the right.
---@field vy number # Each ball's velocity upwards.
---@field solid boolean # Has no effect: balls always pass through.
---@field ball kugi.BallFields # Fields for each ball.
---@field on_emit? (fun(self: kugi.Emitter, ball: kugi.Ball)) # Called with each new ball.
local Emitter = {}

--- Adds a ball now. Returns nil if the mouth is blocked or `count` is used up.
---@param overrides? kugi.BallFields
---@return kugi.Ball? ball
function Emitter:emit(overrides) end

--- What `kugi.emitter` takes.
---@class kugi.EmitterFields: kugi.PartFields
---@field on_hit? (fun(self: kugi.Emitter, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Emitter, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Emitter, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field rate? number # Balls a second. While its mouth is blocked it waits, with no backlog. Default: 1.
---@field count? integer # How many balls in all.
---@field spread? number # The width of its mouth. Each ball starts at a random place across it. Default: 0.
---@field angle? number # Where it points, in degrees. Default: -90.
---@field vx? number # Each ball's velocity to the right. Default: 0.
---@field vy? number # Each ball's velocity upwards. Default: 0.
---@field solid? boolean # Has no effect: balls always pass through. Default: false.
---@field ball? kugi.BallFields # Fields for each ball. Default: `{}`.
---@field on_emit? (fun(self: kugi.Emitter, ball: kugi.Ball)) # Called with each new ball.

--- Text.
---@class kugi.Label: kugi.Part
---@field on_hit? (fun(self: kugi.Label, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Label, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Label, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field text string|number # May hold `\n`. A number is written out.
---@field size number # The font size, as a length on the board.
---@field align "left"|"center"|"right" # Which part of each line is at `x`.
---@field screen boolean # If true, `x` and `y` run from 0 to 1 across the view, and zooming leaves it alone.
---@field solid boolean # Has no effect: balls always pass through.
---@field color kugi.Color # Its colour.
---@field outline? kugi.Color # The colour of a line round its letters.
---@field font? string # A TrueType or OpenType [file](art.md#files). What it lacks comes from the system's fonts.
---@field wrap? number # The width at which its lines break.

--- What `kugi.label` takes.
---@class kugi.LabelFields: kugi.PartFields
---@field on_hit? (fun(self: kugi.Label, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Label, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Label, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field text? string|number # May hold `\n`. A number is written out. Default: `""`.
---@field size? number # The font size, as a length on the board. Default: 0.6, scaled with `ball_radius`.
---@field align? "left"|"center"|"right" # Which part of each line is at `x`. Default: `"center"`.
---@field screen? boolean # If true, `x` and `y` run from 0 to 1 across the view, and zooming leaves it alone. Default: false.
---@field solid? boolean # Has no effect: balls always pass through. Default: false.
---@field color? kugi.Color # Its colour. Default: `"#eef1f8"`.
---@field outline? kugi.Color # The colour of a line round its letters.
---@field font? string # A TrueType or OpenType [file](art.md#files). What it lacks comes from the system's fonts.
---@field wrap? number # The width at which its lines break.

--- Pins a body at a point, about which it can turn.
---@class kugi.Hinge: kugi.Joint
---@field part kugi.Part|kugi.Ball # The body that it pins.
---@field to? kugi.Part|kugi.Ball # The part that it is pinned to, or a ball, at its centre. If nil, the board.
---@field x number # Where the pin is on the board.
---@field y number # Where the pin is on the board.
---@field min? number # The least `angle`.
---@field max? number # The most `angle`.
---@field motor? number # Turns the part at this many degrees a second.
---@field torque? number # The most torque that the motor has. If nil, it stalls only when jammed.
---@field angle number # Degrees turned anticlockwise since it was declared. Read only.
---@field spin number # How fast `angle` grows. Read only.

--- What `kugi.hinge` takes.
---@class kugi.HingeFields: kugi.JointFields
---@field part kugi.Part|kugi.Ball # The body that it pins.
---@field to? kugi.Part|kugi.Ball # The part that it is pinned to, or a ball, at its centre. If nil, the board.
---@field x? number # Where the pin is on the board. Default: the part's.
---@field y? number # Where the pin is on the board. Default: the part's.
---@field min? number # The least `angle`.
---@field max? number # The most `angle`.
---@field motor? number # Turns the part at this many degrees a second.
---@field torque? number # The most torque that the motor has. If nil, it stalls only when jammed.

--- Lets a body move only along a line.
---@class kugi.Slider: kugi.Joint
---@field part kugi.Part|kugi.Ball # The body that it guides.
---@field to? kugi.Part|kugi.Ball # The part that it slides along. If nil, the board.
---@field angle number # The direction in which `offset` grows, in degrees.
---@field min? number # The least `offset`.
---@field max? number # The most `offset`.
---@field motor? number # Moves the part at this speed.
---@field force? number # The most force that the motor has. If nil, it stalls only when jammed.
---@field offset number # How far the part has moved since it was declared. Read only.
---@field speed number # How fast `offset` grows. Read only.

--- What `kugi.slider` takes.
---@class kugi.SliderFields: kugi.JointFields
---@field part kugi.Part|kugi.Ball # The body that it guides.
---@field to? kugi.Part|kugi.Ball # The part that it slides along. If nil, the board.
---@field angle? number # The direction in which `offset` grows, in degrees. Default: 0.
---@field min? number # The least `offset`.
---@field max? number # The most `offset`.
---@field motor? number # Moves the part at this speed.
---@field force? number # The most force that the motor has. If nil, it stalls only when jammed.

--- A massless rod, rope or spring between two ends.
---@class kugi.Link: kugi.Joint
---@field from kugi.Part|kugi.Ball|kugi.Point|number[] # One end: a ball, a part or a point of the board.
---@field to kugi.Part|kugi.Ball|kugi.Point|number[] # The other end.
---@field from_at? kugi.Point|number[] # Where it is tied on the part `from`, relative to that.
---@field to_at? kugi.Point|number[] # Where it is tied on the part `to`, relative to that.
---@field length number # Its length, at which a spring is slack.
---@field rope boolean # Lets it go slack.
---@field thickness number # How thick it is drawn. Nothing hits it.

--- What `kugi.link` takes.
---@class kugi.LinkFields: kugi.JointFields
---@field from kugi.Part|kugi.Ball|kugi.Point|number[] # One end: a ball, a part or a point of the board.
---@field to kugi.Part|kugi.Ball|kugi.Point|number[] # The other end.
---@field from_at? kugi.Point|number[] # Where it is tied on the part `from`, relative to that.
---@field to_at? kugi.Point|number[] # Where it is tied on the part `to`, relative to that.
---@field length? number # Its length, at which a spring is slack. Default: the declared distance.
---@field rope? boolean # Lets it go slack. Default: false.
---@field thickness? number # How thick it is drawn. Nothing hits it. Default: 0.05, scaled with `ball_radius`.

--- An image as scenery, centred on its `x` and `y`.
---@class kugi.Picture: kugi.Part
---@field on_hit? (fun(self: kugi.Picture, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Picture, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Picture, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field image string # A PNG, JPEG or SVG [file](art.md#files).
---@field width? number # If nil, it follows from `height` and the image's shape. With neither, it is 10 ball radii.
---@field height? number # If nil, it follows from `width`.
---@field solid boolean # Has no effect: balls always pass through.
---@field color kugi.Color # Tints the image, and its alpha fades it.

--- What `kugi.picture` takes.
---@class kugi.PictureFields: kugi.PartFields
---@field on_hit? (fun(self: kugi.Picture, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Picture, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Picture, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field image string # A PNG, JPEG or SVG [file](art.md#files).
---@field width? number # If nil, it follows from `height` and the image's shape. With neither, it is 10 ball radii.
---@field height? number # If nil, it follows from `width`.
---@field solid? boolean # Has no effect: balls always pass through. Default: false.
---@field color? kugi.Color # Tints the image, and its alpha fades it. Default: `"#ffffff"`.

--- A peg that kicks and flashes.
---@class kugi.Bumper: kugi.Peg
---@field on_hit? (fun(self: kugi.Bumper, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Bumper, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Bumper, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field radius number # Its radius.
---@field kick number # Speed added along the normal after a bounce.
---@field score number # Added to the score at each hit.
---@field color kugi.Color # Its colour.
---@field glow boolean # Draws it as a lamp that flares when hit.

--- What `kugi.bumper` takes.
---@class kugi.BumperFields: kugi.BodyFields
---@field on_hit? (fun(self: kugi.Bumper, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Bumper, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Bumper, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field radius? number # Its radius. Default: 0.6, scaled with `ball_radius`.
---@field kick? number # Speed added along the normal after a bounce. Default: 5, scaled with `ball_radius`.
---@field score? number # Added to the score at each hit. Default: 10.
---@field color? kugi.Color # Its colour. Default: `"#ff5277"`.
---@field glow? boolean # Draws it as a lamp that flares when hit. Default: true.

--- A peg that gives velocity. Any part of the result that points into it is dropped.
---@class kugi.Booster: kugi.Peg
---@field on_hit? (fun(self: kugi.Booster, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Booster, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Booster, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field radius number # Its radius.
---@field vx number # The velocity that it gives, to the right.
---@field vy number # The velocity that it gives, upwards.
---@field add boolean # Adds to the velocity after the bounce, instead of replacing it.
---@field color kugi.Color # Its colour.
---@field glow boolean # Draws it as a lamp that flares when hit.

--- What `kugi.booster` takes.
---@class kugi.BoosterFields: kugi.BodyFields
---@field on_hit? (fun(self: kugi.Booster, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Booster, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Booster, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field radius? number # Its radius. Default: 0.15, scaled with `ball_radius`.
---@field vx? number # The velocity that it gives, to the right. Default: 0.
---@field vy? number # The velocity that it gives, upwards. Default: 0.
---@field add? boolean # Adds to the velocity after the bounce, instead of replacing it. Default: false.
---@field color? kugi.Color # Its colour. Default: `"#4be38a"`.
---@field glow? boolean # Draws it as a lamp that flares when hit. Default: true.

--- A wall hinged at `x, y`, at rest along `angle`, that swings while `key` is held or `pressed` is set.
---@class kugi.Flipper: kugi.Wall
---@field on_hit? (fun(self: kugi.Flipper, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Flipper, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Flipper, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field closed boolean # Joins the last point to the first.
---@field one_way boolean # Blocks only balls from its left, looking from each point to the next.
---@field length number # From the hinge to the tip.
---@field thickness number # From one face to the other.
---@field swing number # How far it swings, in degrees anticlockwise.
---@field speed number # Degrees a second, up and down.
---@field key kugi.Key|false # The key that raises it.
---@field pressed boolean # Raises it, as the key does.
---@field points (kugi.Point|number[])[] # Kept up by the flipper itself.
---@field color kugi.Color # Its colour.

--- What `kugi.flipper` takes.
---@class kugi.FlipperFields: kugi.BodyFields
---@field on_hit? (fun(self: kugi.Flipper, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact, after the bounce and the kick, and once when a slow touch begins.
---@field on_tick? (fun(self: kugi.Flipper, dt: number)) # Called before each tick.
---@field on_click? (fun(self: kugi.Flipper, x: number, y: number)) # Called when it is clicked, in place of the `"click"` event.
---@field closed? boolean # Joins the last point to the first. Default: false.
---@field one_way? boolean # Blocks only balls from its left, looking from each point to the next. Default: false.
---@field length? number # From the hinge to the tip. Default: 2, scaled with `ball_radius`.
---@field thickness? number # From one face to the other. Default: 0.3, scaled with `ball_radius`.
---@field swing? number # How far it swings, in degrees anticlockwise. Default: 50.
---@field speed? number # Degrees a second, up and down. Default: 900.
---@field key? kugi.Key|false # The key that raises it. Default: none.
---@field pressed? boolean # Raises it, as the key does. Default: false.
---@field points? (kugi.Point|number[])[] # Kept up by the flipper itself. Default: from `length`.
---@field color? kugi.Color # Its colour. Default: `"#f2f4f8"`.

--- What `kugi.predict` takes.
---@class kugi.PredictFields: kugi.BallFields
---@field seconds? number # How far to look ahead, up to 600. Default: 2.
---@field bounces? integer # How many bounces to follow. It ends at the next.

--- What `kugi.param` takes.
---@class kugi.ParamFields
---@field name string # As `--set name=value` and the inspector call it.
---@field default number # Its value unless one is set.
---@field min? number # The least that it may be.
---@field max? number # The most that it may be.

--- What `kugi.camera` takes.
---@class kugi.CameraFields
---@field follow? kugi.Part|kugi.Ball # A ball or part to keep in view.
---@field x? number # The middle of the view. With `follow`, it locks that axis.
---@field y? number # The middle of the view. With `follow`, it locks that axis.
---@field width? number # A width that stays in view, whatever the picture's shape.
---@field height? number # The same for a height. If nil, the board's, or 9/16 of a `width`.
---@field ease? number # Smooths every move and zoom: the seconds in which it goes two thirds of the way.

--- What `kugi.sound` takes.
---@class kugi.SoundFields
---@field pitch? number # In hertz. If nil, one that suits the voice.
---@field volume? number # From 0 to 1. If nil, 0.6.
---@field voice? "click"|"thud"|"bell"|"beep"|"pop"|"piano" # If nil, a bell.
---@field file? string # A WAV, Ogg, MP3 or FLAC [file](art.md#files), in place of a voice. It is taken to be of middle C.
---@field note? number # A MIDI note number, in place of a pitch: 60 is middle C.
---@field seconds? number # How long it is held. If nil, it rings out.

--- What `kugi.music` takes.
---@class kugi.MusicFields
---@field file? string # A WAV, Ogg, MP3 or FLAC [file](art.md#files). If nil, the music stops.
---@field loop? boolean # Whether it starts again at its end. Default: true.
---@field volume? number # From 0 to 1. Default: 0.5.

--- What `kugi.burst` takes.
---@class kugi.BurstFields
---@field x number # Where the sparks start.
---@field y number # Where the sparks start.
---@field color? kugi.Color # If nil, gold.
---@field count? integer # How many sparks. Default: 18.
---@field seconds? number # How long they last, up to 10. Default: 0.6.
---@field speed? number # About how fast they start. If nil, they fly 8 ball radii.

--- What `kugi.adjust` takes.
---@class kugi.AdjustFields
---@field from? kugi.Point|number[]|(kugi.Point|number[])[] # The `x` and `y` that the part was declared with, or the first few of its declared `points`.
---@field to? kugi.Point|number[] # Its new `x` and `y`, or the new place of `point`.
---@field nth? integer # Which part, if several fit.
---@field point? integer # Moves this point of a wall or polygon instead.
---@field name? string # The part's name. With one, `from` may be left out.
---@field kind? string # The part's kind.
---@field set? table # Fields to write. `false` clears one that may be nil.
---@field wear? kugi.Behaviour[] # Behaviours to add.
---@field remove? boolean # Removes the part.

--- What `kugi.mirror` takes.
---@class kugi.MirrorFields
---@field x? number # Mirrors left and right, about the upright line at this `x`.
---@field y? number # Instead, mirrors up and down about the level line at this `y`.

--- What `kugi.define` takes.
---@class kugi.DefineFields
---@field kind string # The new kind's name.
---@field base any # The name or the constructor of the kind of part that it builds on.
---@field fields? table # Its own fields, with their defaults. A field has its default's type, or any type if that is `false`.
---@field defaults? table # New defaults for the base's fields.
---@field scaled? table # The names in `fields` and `defaults` that are lengths or speeds, whose defaults scale with `ball_radius`.
---@field mirror? (fun(fields: table, axis: string)) # Changes its own `fields` to those of its mirror image, for `kugi.mirror`. `axis` is `"x"` or `"y"`.
---@field on_create? (fun(self: any)) # Called once the part exists.
---@field on_hit? (fun(self: any, ball: kugi.Ball, hit: kugi.Hit)) # Called at each impact.
---@field on_tick? (fun(self: any, dt: number)) # Called before each tick.
---@field on_enter? (fun(self: any, ball: kugi.Ball)) # Called as a ball crosses in.
---@field on_leave? (fun(self: any, ball: kugi.Ball)) # Called as a ball crosses out.
---@field on_emit? (fun(self: any, ball: kugi.Ball)) # Called with each new ball.

--- What `kugi.chain` takes.
---@class kugi.ChainFields
---@field from kugi.Part|kugi.Ball|kugi.Point|number[] # One end: a ball, a part or a point of the board.
---@field to kugi.Part|kugi.Ball|kugi.Point|number[] # The other end.
---@field from_at? kugi.Point|number[] # Where it is pinned on the part `from`, relative to that.
---@field to_at? kugi.Point|number[] # Where it is pinned on the part `to`, relative to that.
---@field links? integer # How many. Default: one for each two ball radii.
---@field mass? number # That of the whole chain. Default: 1.
---@field thickness? number # That of a link. The default is at most half a link's length. Default: 0.12, scaled with `ball_radius`.
---@field length? number # From pin to pin. Any slack sags. Default: the declared distance.
---@field loose? boolean # Leaves the `to` end unpinned. Default: false.
---@field drag? number # That of each link. With none, a slack chain sways for a long time.
---@field friction? number # That of each link.
---@field color? kugi.Color # That of the links.
---@field group? string # That of each link.
---@field ignores? string[] # The groups that the links pass through.

--- The engine.
---@class kugi
---@field mode "play"|"odds" `"odds"` under `odds`, `tune` and `seek`, and for the odds in the window; else `"play"`.
---@field state table<any, any> Plain data that survives reloads and appears in reports.
kugi = {}

--- Sets up the board. It is optional, and comes before any part. With no fields, it returns the board.
---@param fields? kugi.BoardFields
---@return kugi.Board
function kugi.board(fields) end

--- A free disc.
---@param fields kugi.BallFields
---@return kugi.Ball
function kugi.ball(fields) end

--- A solid disc.
---@param fields kugi.PegFields
---@return kugi.Peg
function kugi.peg(fields) end

--- A two-sided line through its points.
---@param fields kugi.WallFields
---@return kugi.Wall
function kugi.wall(fields) end

--- A solid shape, concave or convex.
---@param fields kugi.PolygonFields
---@return kugi.Polygon
function kugi.polygon(fields) end

--- A solid rectangle.
---@param fields kugi.BoxFields
---@return kugi.Box
function kugi.box(fields) end

--- A true circular rail, two-sided.
---@param fields kugi.ArcFields
---@return kugi.Arc
function kugi.arc(fields) end

--- Arms on a hinge, turned by balls or by a motor.
---@param fields kugi.SpinnerFields
---@return kugi.Spinner
function kugi.spinner(fields) end

--- A peg that circles a part or a ball.
---@param fields kugi.ShieldFields
---@return kugi.Shield
function kugi.shield(fields) end

--- A free box, seen from above. It ignores gravity, and crashes never turn it.
---@param fields kugi.CarFields
---@return kugi.Car
function kugi.car(fields) end

--- A region that sees each ball's centre cross it, at any speed.
---@param fields kugi.SensorFields
---@return kugi.Sensor
function kugi.sensor(fields) end

--- A sensor that takes each ball, and counts it under its `name`.
---@param fields kugi.PocketFields
---@return kugi.Pocket
function kugi.pocket(fields) end

--- Adds balls.
---@param fields kugi.EmitterFields
---@return kugi.Emitter
function kugi.emitter(fields) end

--- Text.
---@param fields kugi.LabelFields
---@return kugi.Label
function kugi.label(fields) end

--- Pins a body at a point, about which it can turn.
---@param fields kugi.HingeFields
---@return kugi.Hinge
function kugi.hinge(fields) end

--- Lets a body move only along a line.
---@param fields kugi.SliderFields
---@return kugi.Slider
function kugi.slider(fields) end

--- A massless rod, rope or spring between two ends.
---@param fields kugi.LinkFields
---@return kugi.Link
function kugi.link(fields) end

--- An image as scenery, centred on its `x` and `y`.
---@param fields kugi.PictureFields
---@return kugi.Picture
function kugi.picture(fields) end

--- A peg that kicks and flashes.
---@param fields kugi.BumperFields
---@return kugi.Bumper
function kugi.bumper(fields) end

--- A peg that gives velocity. Any part of the result that points into it is dropped.
---@param fields kugi.BoosterFields
---@return kugi.Booster
function kugi.booster(fields) end

--- A wall hinged at `x, y`, at rest along `angle`, that swings while `key` is held or `pressed` is set.
---@param fields kugi.FlipperFields
---@return kugi.Flipper
function kugi.flipper(fields) end

--- Simulated time.
---@return number seconds
function kugi.time() end

--- Adds to the score, and returns it.
---@param points? number
---@return number score
function kugi.score(points) end

--- Ends the run, in any command.
function kugi.stop() end

--- Adds a listener for an event. Once loading and carry-over are done.
---@param event "start"
---@param listener fun(reloaded: boolean)
function kugi.on(event, listener) end

--- Adds a listener for an event. Before each tick.
---@param event "tick"
---@param listener fun(dt: number)
function kugi.on(event, listener) end

--- Adds a listener for an event. A key goes down or up.
---@param event "key"
---@param listener fun(key: kugi.Key, down: boolean)
function kugi.on(event, listener) end

--- Adds a listener for an event. The board is clicked.
---@param event "click"
---@param listener fun(x: number, y: number)
function kugi.on(event, listener) end

--- Adds a listener for an event. A ball has been added, in any way.
---@param event "spawn"
---@param listener fun(ball: kugi.Ball)
function kugi.on(event, listener) end

--- Adds a listener for an event. Two balls have bounced.
---@param event "collide"
---@param listener fun(a: kugi.Ball, b: kugi.Ball, hit: kugi.Hit)
function kugi.on(event, listener) end

--- Adds a listener for an event. A ball has left the board, and has been removed.
---@param event "lost"
---@param listener fun(ball: kugi.Ball)
function kugi.on(event, listener) end

--- Adds a listener for an event. Any part has been hit, and its own callbacks have run.
---@param event "hit"
---@param listener fun(part: any, ball: any, hit: kugi.Hit)
function kugi.on(event, listener) end

--- Adds a listener for an event. Any pocket takes a ball, and its own callbacks have run.
---@param event "pocket"
---@param listener fun(pocket: kugi.Pocket, ball: kugi.Ball)
function kugi.on(event, listener) end

--- Calls a function once, after a time.
---@param seconds number
---@param action fun()
---@return kugi.Timer timer
function kugi.after(seconds, action) end

--- Calls a function again and again, first after one period.
---@param seconds number
---@param action fun()
---@return kugi.Timer timer
function kugi.every(seconds, action) end

--- Runs a function that may `kugi.wait`, from the next tick on.
---@param action fun()
---@return kugi.Timer timer
function kugi.task(action) end

--- Pauses the task that calls it, for at least one tick.
---@param seconds? number
function kugi.wait(seconds) end

--- The oldest live part, joint or ball with this name, or nil.
---@param name string
---@return any thing
function kugi.find(name) end

--- The live parts, or the parts and joints with a tag, in order of `id`.
---@param tag? string
---@return kugi.AnyPart[] parts
function kugi.parts(tag) end

--- The live balls, or those with a tag, in order of `id`.
---@param tag? string
---@return kugi.Ball[] balls
function kugi.balls(tag) end

--- The balls whose centres are within `radius` of a point, in order of `id`.
---@param x number
---@param y number
---@param radius number
---@return kugi.Ball[] balls
function kugi.balls_near(x, y, radius) end

--- The points that such a ball would pass among the parts as they stand, with bodies held still, one a tick and one at each bounce. It ignores other balls, runs no callback and changes nothing.
---@param fields kugi.PredictFields
---@return kugi.Point[] points
function kugi.predict(fields) end

--- Whether a key is held.
---@param key kugi.Key
---@return boolean down
function kugi.key_down(key) end

--- The mouse's place on the board, or the board's centre when there is no mouse.
---@return number x
---@return number y
function kugi.pointer() end

--- A number that `--set name=value` or a slider changes, by a reload.
---@param fields kugi.ParamFields
---@return number value
function kugi.param(fields) end

--- Aims the view. With no fields it shows the whole board. It has no effect on the run.
---@param fields? kugi.CameraFields
function kugi.camera(fields) end

--- Plays a note or a sample. It has no effect on the run.
---@param fields kugi.SoundFields
function kugi.sound(fields) end

--- Plays one track, which goes on through a reload. With no file it stops. It has no effect on the run.
---@param fields? kugi.MusicFields
function kugi.music(fields) end

--- The contents of a CSV, text, JSON, SVG or MIDI [file](art.md#files). Text comes as UTF-8, with `\n` at each line's end.
---@param file string
---@return string contents
function kugi.read(file) end

--- The points of a shape in an SVG: the one with this `id`, or the first. They are in the units of its `viewBox`, from the bottom left with y up.
---@param file string
---@param id? string
---@return kugi.Point[] points
---@return boolean closed
function kugi.outline(file, id) end

--- Throws sparks. It has no effect on the run.
---@param fields kugi.BurstFields
function kugi.burst(fields) end

--- Adds a point to a live graph in the window, and a column to `sim --trace`. It has no effect on the run. A level may use 32 names.
---@param name string
---@param value number
function kugi.plot(name, value) end

--- Changes or removes a declared part, and returns it. The editor writes these for parts that a loop placed. One that finds no part, or could mean several, is a warning.
---@param fields kugi.AdjustFields
---@return any part
function kugi.adjust(fields) end

--- Calls a function for each part of a kind, or of one built on it: those that exist, and those made later, other than by the function itself.
---@param kind string|function
---@param visit fun(part:any)
function kugi.each(kind, visit) end

--- Runs a function once, and makes each part and joint that it declares again, as its [mirror image](modding.md#symmetry).
---@param line kugi.MirrorFields
---@param declare fun()
function kugi.mirror(line, declare) end

--- Solid links on hinges. It returns their lists as `links` and `hinges`, with a `remove` method for them all.
---@param fields kugi.ChainFields
---@return kugi.Chain chain
function kugi.chain(fields) end

--- Makes a new kind of part, whose fields are checked like those of the native ones.
---@param fields kugi.DefineFields
---@return kugi.Constructor constructor
function kugi.define(fields) end
