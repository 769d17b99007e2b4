(* The rules of the kernel, as functions that return a theorem or refuse. *)


From Bounds Require Export Meaning Derivatives Enclosures.

Record theorem := Sequent { assumptions : list formula; conclusion : formula }.

Notation true_at p := (holds p []).
Definition valid th := forall p, integral p -> Forall (true_at p) (assumptions th) -> true_at p (conclusion th).

Definition union (a b : list formula) := filter (fun f => negb (among f b)) a ++ b.
Definition without (dropped a : list formula) := filter (fun f => negb (among f dropped)) a.

Lemma without_holds {P : formula -> Prop} {dropped a} : Forall P (without dropped a) -> Forall P dropped -> Forall P a.
Proof.
  intros kept ?. apply Forall_forall. intros f ?. destruct (among f dropped) eqn:H'; [now apply (among_holds H') |].
  eapply Forall_forall; [exact kept |]. apply filter_In. now rewrite H'.
Qed.

Lemma union_holds {P : formula -> Prop} {a b} : Forall P (union a b) -> Forall P a /\ Forall P b.
Proof. intros [? ?]%Forall_app. eauto using without_holds. Qed.

(* A theorem that keeps the assumptions of its premises, and has some more. *)
Definition from premises more f := Some (Sequent (fold_right (fun th => union (assumptions th)) more premises) f).

Lemma from_valid {premises more f th} : from premises more f = Some th -> Forall valid premises ->
  (forall p, integral p -> Forall (true_at p) (map conclusion premises) -> Forall (true_at p) more -> true_at p f) ->
    valid th.
Proof.
  intros [= <-] all step p ? assumed. simpl in *.
  enough (Forall (true_at p) (map conclusion premises) /\ Forall (true_at p) more) by now apply step. clear step.
  induction all; simpl in *; [easy |]. apply union_holds in assumed. intuition.
Qed.

(* What a premise assumes beyond low <= v <= high and `more`, none of which may speak of v. *)
Definition general th v low high more :=
  let rest := without (at_least (Var v) low :: at_least high (Var v) :: more) (assumptions th) in
  if free_of v low &&& free_of v high &&& forallb (silent_on v) rest then Some rest else None.

Lemma general_holds {th v low high more rest p} x : general th v low high more = Some rest -> valid th ->
  integral (moved p v x) -> Forall (true_at p) rest -> eval p [] low <= x <= eval p [] high ->
  Forall (true_at (moved p v x)) more -> true_at (moved p v x) (conclusion th).
Proof.
  unfold general. cbv zeta. intros H sound ? assumed ? ?. succeeded. apply sound; [easy |]. eapply without_holds.
  - rewrite forallb_forall, Forall_forall in *. intros f member.
    apply holds_silent; [apply Heqb | apply assumed]; exact member.
  - repeat apply Forall_cons; auto; simpl; rewrite eval_minus; simpl; rewrite moved_here, eval_free by assumption; lra.
Qed.

Lemma integral_moved {p} v (n : Z) : integral p -> integral (moved p v n).
Proof. intros ? w. unfold moved. destruct Pos.eqb; eauto. Qed.

Lemma general_at_integer {th v low high more rest p} (n : Z) : general th v low high more = Some rest -> valid th ->
  integral p -> Forall (true_at p) rest -> eval p [] low <= n <= eval p [] high ->
  Forall (true_at (moved p v n)) more -> true_at (moved p v n) (conclusion th).
Proof. eauto using general_holds, integral_moved. Qed.

Definition absurdity := Sign Positive (integer 0).
Definition states th f := alike (conclusion th) f.
Definition enough_depth := 2000%nat.

Definition assume f := Some (Sequent [f] f).
Definition both premises := from premises [] (fold_right And Top (map conclusion premises)).
Definition weaken th f := if follows enough_depth (conclusion th) f then from [th] [] f else None.
Definition absurd th f := if states th absurdity then from [th] [] f else None.
Definition deny th f := if states th absurdity then from [] (without [f] (assumptions th)) (Not f) else None.

Fixpoint branching split branches goal :=
  match split, branches with
  | Bottom, [] => Some []
  | Or case others, th :: rest =>
    if states th goal then option_map (union (without [case] (assumptions th))) (branching others rest goal) else None
  | _, _ => None
  end.

Definition cases split first others :=
  match branching (conclusion split) (first :: others) (conclusion first) with
  | Some assumed => from [split] assumed (conclusion first)
  | None => None
  end.

Definition every th v low high :=
  match general th v low high [] with
  | Some rest => from [] rest (All (in_formula (binding v) 0 (conclusion th)) low high)
  | None => None
  end.

Definition pick each over under k :=
  match conclusion each with
  | All body low high =>
    if is_integer k &&& states over (at_least k low) &&& states under (at_least high k)
    then from [each; over; under] [] (in_formula (indexing k) 0 body) else None
  | _ => None
  end.

Definition congruence premises left right :=
  let agree a b := same a b ||| among (equal a b) (map conclusion premises) in
  if match left, right with
     | Un f a, Un g c => unary_beq f g &&& agree a c
     | Bin f a b, Bin g c d => binary_beq f g &&& agree a c &&& agree b d
     | Sum x a b, Sum y c d => same x y &&& agree a c &&& agree b d
     | _, _ => false
     end
  then from premises [] (equal left right) else None.

Fixpoint multiplied_by s t facts :=
  match facts with
  | [] => Some (s, t)
  | Sign Positive a :: rest => multiplied_by s (Bin Mul t a) rest
  | Sign Nonnegative a :: rest => multiplied_by Nonnegative (Bin Mul t a) rest
  | _ => None
  end.

Definition product premises :=
  match multiplied_by Positive (integer 1) (map conclusion premises) with
  | Some (s, t) => from premises [] (Sign s match premises with [] => Un Same t | _ => t end)
  | None => None
  end.

Definition sign_of_sum r s :=
  match r, s with Zero, x | x, Zero => x | Nonnegative, Nonnegative => r | _, _ => Positive end.

(* The weighted sum of the first facts, with its sign; and the product of the others, which is positive. *)
Fixpoint weighted weights facts :=
  match weights, facts with
  | [], _ => match multiplied_by Positive (integer 1) facts with Some (Positive, scale) =>
    Some (Zero, integer 0, scale) | _ => None end
  | w :: weights, Sign r t :: facts =>
    if match r, w with Zero, _ | _, Num (Zpos _ # _) => true | _, _ => false end then
      match weighted weights facts with
      | Some (s, total, scale) => Some (sign_of_sum r s, Bin Add (Bin Mul w t) total, scale)
      | None => None
      end
    else None
  | _, _ => None
  end.

Definition combine premises s goal weights :=
  match weighted weights (map conclusion premises) with
  | Some (r, total, scale) =>
    match constant_sign (Bin Add (Bin Mul goal scale) (negative total)) with
    | Some c => if sign_beq s Nonnegative ||| sign_beq s (sign_of_sum r c) then from premises [] (Sign s goal) else None
    | None => None
    end
  | None => None
  end.

Definition well_sorted (values : assignment) :=
  forallb (fun '(v, t) => match v with xI _ => is_integer t | _ => true end) values.

Definition instance th given values :=
  if well_sorted values
  then from given (without (map conclusion given) (map (formula_at values) (assumptions th))) (formula_at values
    (conclusion th))
  else None.

Fixpoint all_general premises v low high :=
  match premises with
  | [] => Some []
  | th :: others =>
    match general th v low high [], all_general others v low high with Some a, Some b => Some (union a b) | _,
      _ => None end
  end.

Definition monotone order rising positives v f low high :=
  match v, conclusion order, conclusion rising with
  | xO _, Sign ((Positive | Nonnegative) as r) width, Sign ((Positive | Nonnegative) as s) rate =>
    match general rising v low high [above (Var v) low; above high (Var v)], all_general positives v low high,
          constant_sign (Bin Add rate (negative (slope v f))) with
    | Some a, Some b, Some Zero =>
      if same width (minus high low) &&& free_of v low &&& free_of v high &&& smooth v (map conclusion positives) f
      then from [order] (union a b)
        (Sign match r with Positive => s | _ => r end (minus (term_at [(v, high)] f) (term_at [(v, low)] f)))
      else None
    | _, _, _ => None
    end
  | _, _, _ => None
  end.

Definition induction order base step v f low high :=
  match general step v low (minus high (integer 1)) [f] with
  | Some rest =>
    if is_integer low &&& is_integer high &&& states order (at_least high low) &&& states base (formula_at [(v, low)] f)
       &&& states step (formula_at [(v, Bin Add (Var v) (integer 1))] f)
    then from [order; base] rest (formula_at [(v, high)] f) else None
  | None => None
  end.

Definition sum_empty order body low high :=
  if states order (above low high) then from [order] [] (Sign Zero (Sum body low high)) else None.

Definition peel (last : bool) order body low high :=
  let k := if last then high else low in
  let rest := if last then Sum body low (minus high (integer 1)) else Sum body (Bin Add low (integer 1)) high in
  if is_integer k &&& states order (at_least high low)
  then from [order] [] (equal (Sum body low high) (Bin Add rest (in_term (indexing k) 0 body))) else None.

Fixpoint totals v low high t :=
  match t with
  | Un Same a => option_map (Un Same) (totals v low high a)
  | Bin Add a b =>
    match totals v low high a, totals v low high b with Some a, Some b => Some (Bin Add a b) | _, _ => None end
  | Bin Mul c body => if free_of v c then Some (Bin Mul c (Sum (in_term (binding v) 0 body) low high)) else None
  | _ => None
  end.

Definition sum_termwise each v low high :=
  match conclusion each, general each v low high [] with
  | Sign ((Nonnegative | Zero) as s) t, Some rest =>
    match totals v low high t with Some total => from [] rest (Sign s total) | None => None end
  | _, _ => None
  end.

(* The kernel rounds in its own way, so Coq starts from a little more precision, and takes more where that fails. *)
Definition enclose s t bits sides :=
  let efforts :=
    [(bits + 16, BigZ.of_Z (Zpos (4 * bits))); (2 * bits + 64, 8192%bigZ); (4 * bits + 128, 262144%bigZ)]%positive in
  if find (fun '(bits, exact_bits) => encloses bits exact_bits sides s t) efforts
  then Some (Sequent (flat_map (fun '(u, a, b) => [at_least u (Num a); at_least (Num b) u]) sides) (Sign s t)) else
    None.
