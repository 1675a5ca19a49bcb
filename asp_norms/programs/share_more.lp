% The paper's Share program, with "only these groups" rules and exceptions for one person.
%
% Input:  person(P)  object(O)  subject(O, P)  attribute(O, Name, Value)  in_si(P, Group)
%         in_taxonomy(Aspect, AspectGroup)
%         conflict_si(O, RecipientGroup, SubjectGroup)   hide from a group
%         outside(O, P, SubjectGroup)                    P is outside an "only" rule's groups
%         never(O, P, SubjectGroup)  always(O, P, SubjectGroup)
% Output: share(O, P)  conflict(O, P)

#defined in_taxonomy/2. #defined conflict_si/3. #defined outside/3.
#defined never/3. #defined always/3.

% Define what an object is about, and the group of each of its aspects.
about(O, Group) :- subject(O, Subject), in_si(Subject, Group).
about(O, anyone) :- object(O).
attribute(O, "aspect_group", Group) :- attribute(O, "aspect", Aspect), in_taxonomy(Aspect, Group).

% Define whom the rules about groups block.
blocked(O, P) :- about(O, Subjects), conflict_si(O, Recipients, Subjects), in_si(P, Recipients).
blocked(O, P) :- about(O, Subjects), outside(O, P, Subjects).

% "Always" overrides them, and "never" overrides everything.
allowed(O, P) :- about(O, Subjects), always(O, P, Subjects).
conflict(O, P) :- blocked(O, P), not allowed(O, P).
conflict(O, P) :- about(O, Subjects), never(O, P, Subjects).

% Everything else is shared.
share(O, P) :- person(P), object(O), not conflict(O, P).
