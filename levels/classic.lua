-- Balls fall through a new peg layout for each seed, into scoring pockets.
kugi.board { title = "Classic" }
