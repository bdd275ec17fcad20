# SPDX-License-Identifier: LGPL-2.1-only OR MIT
# Corrects what lowdown writes.

# A heading starts a paragraph by itself.
:heading
/^\.S[HS]$/{
	n
	n
	/^\.[LP]P$/d
	b heading
}

# mandoc knows no font C.
s/\\fC/\\fB/g
s/\\f(C[BIR]/\\fB/g

# What is copied from a page must work in a shell.
/^\./!{
	s/-/\\-/g
	s/'/\\(aq/g
	s/`/\\(ga/g
}

# Code is indented.
s/^\.EX$/.RS 4\n&/
s/^\.EE$/&\n.RE/
