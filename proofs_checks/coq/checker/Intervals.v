(* Interval arithmetic on real numbers, from the Interval library. The interval that holds everything stands
   for failure. *)

From Flocq Require Import Raux.
From Bignums Require Export BigZ.
From Interval Require Import Xreal Basic Specific_bigint Specific_ops Float_full Interval.
From Bounds Require Export Syntax.

Module F := SpecificFloat BigIntRadix2.
Module I := FloatIntervalFull F.

Definition range := I.type.
Definition within (i : range) x := contains (I.convert i) (Xreal x).
Definition anything : range := I.nai.

Lemma within_anything x : within anything x.
Proof. easy. Qed.

Lemma within_extended i (x : ExtendedR) y : contains (I.convert i) x -> x = Xnan \/ x = Xreal y -> within i y.
Proof. unfold within. intros H [-> | ->]; [now destruct I.convert | easy]. Qed.

Definition is_positive i := match I.sign_strict i with Xgt => true | _ => false end.
Definition is_nonnegative i := match I.sign_large i with Xgt | Xeq => true | _ => false end.
Definition is_zero i := match I.sign_large i with Xeq => true | _ => false end.
Definition has_sign s := match s with Positive => is_positive | Nonnegative => is_nonnegative | Zero => is_zero end.

Lemma has_sign_holds s {i x} : within i x -> has_sign s i = true -> signed s x.
Proof.
  pose proof (I.sign_strict_correct i) as strict. pose proof (I.sign_large_correct i) as large.
  destruct s; simpl; unfold is_positive, is_nonnegative, is_zero; intros inside H; succeeded;
    try apply (strict _ inside); try apply (large _ inside); injection (large _ inside); lra.
Qed.

Section Precision.
  Variable bits : positive.
  Let precision := F.PtoP bits.

  Definition magnitude (i : range) :=
    let size x := match F.cmp x F.zero with Xeq => None | _ => Some (F.mag x) end in
    match size (I.lower i), size (I.upper i) with
    | Some a, Some b => Some (BigZ.max a b) | None, a | a, None => a
    end.

  (* The library adds exactly before it rounds, so ends far smaller than the sum are first moved outwards. *)
  Definition widened (unit : bigZ) (i : range) : range :=
    let moved_to outer side x := if (F.mag x <? unit)%bigZ then
      match F.cmp x F.zero, side with Xlt, Xlt | Xgt, Xgt => outer | _, _ => F.zero end else x in
    I.join i (I.bnd (moved_to (Float (-1)%bigZ unit) Xlt (I.lower i)) (moved_to (Float 1%bigZ unit) Xgt (I.upper i))).

  Definition add_ranges i j :=
    match magnitude i, magnitude j with
    | Some a, Some b => let unit :=
      (BigZ.max a b - 4 * precision)%bigZ in I.add precision (widened unit i) (widened unit j)
    | _, _ => I.add precision i j
    end.

  Lemma within_add {i j x y} : within i x -> within j y -> within (add_ranges i j) (x + y).
  Proof.
    intros. unfold add_ranges. destruct (magnitude i), (magnitude j);
      apply (I.add_correct _ _ _ (Xreal x) (Xreal y)); try apply I.join_correct; auto.
  Qed.

  Definition subtract_ranges i j := add_ranges i (I.neg j).
  Lemma within_subtract {i j x y} : within i x -> within j y -> within (subtract_ranges i j) (x - y).
  Proof. intros. apply within_add; [| apply (I.neg_correct _ (Xreal y))]; easy. Qed.

  Definition multiply_ranges := I.mul precision.
  Lemma within_multiply {i j x y} : within i x -> within j y -> within (multiply_ranges i j) (x * y).
  Proof. apply (I.mul_correct _ _ _ (Xreal x) (Xreal y)). Qed.

  Definition around_integer := I.fromZ precision.
  Lemma within_integer n : within (around_integer n) n.
  Proof. apply I.fromZ_correct. Qed.

  Definition divide_ranges := I.div precision.
  Lemma within_divide {i j x y} : within i x -> within j y -> within (divide_ranges i j) (x / y).
  Proof.
    intros. eapply within_extended; [apply I.div_correct; eassumption |]. simpl. unfold Xdiv'.
    destruct Xreal.is_zero; auto.
  Qed.

  Definition around (q : Q) := divide_ranges (around_integer (Qnum q)) (around_integer (Zpos (Qden q))).
  Lemma within_around q : within (around q) (Q2R q).
  Proof. apply within_divide; apply within_integer. Qed.

  Definition between i j := I.join i j.
  Lemma within_between {i j a b x} : within i a -> within j b -> a <= x <= b -> within (between i j) x.
  Proof. intros. apply (contains_connected _ a b); try apply I.join_correct; auto. Qed.

  Definition whole_power i n := I.power_int precision i n.
  Lemma within_whole_power {i x} (n : Z) : within i x -> within (whole_power i n) (x ** n).
  Proof.
    intro. eapply within_extended; [apply I.power_int_correct; eassumption |].
    rewrite power_to_integer. destruct n; simpl; try destruct Xreal.is_zero; auto.
  Qed.

  (* Converting a long integer is slow, so only its leading digits are read. *)
  Definition around_long (n : bigZ) :=
    let dropped := (BigZ.log2 (BigZ.abs n) - 2 * precision)%bigZ in
    if (dropped <=? 0)%bigZ then around_integer (BigZ.to_Z n) else
    let leading := BigZ.to_Z (BigZ.shiftr n dropped) in
    multiply_ranges (between (around_integer leading) (around_integer (leading + 1)))
                    (whole_power (around_integer 2) (BigZ.to_Z dropped)).

  Lemma within_long n : within (around_long n) (BigZ.to_Z n).
  Proof.
    unfold around_long. generalize (BigZ.log2 (BigZ.abs n) - 2 * precision)%bigZ. intro dropped. cbv zeta.
    rewrite BigZ.spec_leb, BigZ.spec_shiftr. change (BigZ.to_Z 0) with 0%Z.
    generalize (BigZ.to_Z n), (BigZ.to_Z dropped).
    intros m k. destruct (Z.leb_spec k 0); [apply within_integer |]. rewrite Z.shiftr_div_pow2 by lia.
    assert (scale : 2 ** k = (2 ^ k)%Z) by now rewrite <- (Z2Nat.id k), power_to_natural, pow_IZR by lia.
    assert (0 < (2 ^ k)%Z) by (apply IZR_lt; lia).
    replace (IZR m) with (m / (2 ^ k)%Z * 2 ** k) by (rewrite scale; field; lra).
    apply within_multiply; [| apply within_whole_power, within_integer].
    eapply within_between; [apply within_integer .. |]. rewrite <- Zfloor_div, plus_IZR by lia.
    split; [apply Zfloor_lb | apply Rlt_le, Zfloor_ub].
  Qed.

  (* The library takes a square root for each binary digit of a large argument, so a power of 2 is taken out first. *)
  Definition twos_in i :=
    match magnitude i with Some m => if (64 <? BigZ.abs m)%bigZ then BigZ.to_Z m else 0%Z | None => 0%Z end.
  Definition logarithm i :=
    let twos := twos_in i in
    if (twos =? 0)%Z then I.ln precision i else
    if is_positive i then
      add_ranges (I.ln precision (multiply_ranges i (whole_power (around_integer 2) (- twos))))
                 (multiply_ranges (around_integer twos) (I.ln precision (around_integer 2)))
    else anything.

  Lemma within_logarithm {i x} : within i x -> within (logarithm i) (ln x).
  Proof.
    assert (plain : forall i x, within i x -> within (I.ln precision i) (ln x)).
    { intros. eapply within_extended; [apply I.ln_correct; eassumption |]. simpl. unfold Xln'. destruct
      Xreal.is_positive; auto. }
    intro inside. unfold logarithm. generalize (twos_in i).
    intro k. cbv zeta. destruct Z.eqb; [auto |]. destruct is_positive eqn:sign; [| easy].
    apply (has_sign_holds Positive inside) in sign.
    replace (ln x) with (ln (x * 2 ** (- k)%Z) + k * ln 2);
      [auto 6 using within_add, within_multiply, within_whole_power, within_integer |].
    rewrite power_of_positive, ln_mult, ln_exp, opp_IZR by (auto using exp_pos; lra). ring.
  Qed.

  Definition root := I.sqrt precision.
  Lemma within_root {i x} : within i x -> within (root i) (sqrt x).
  Proof. apply (I.sqrt_correct _ _ (Xreal x)). Qed.

  Definition around_pi := I.pi precision.
  Lemma within_pi : within around_pi PI.
  Proof. apply I.pi_correct. Qed.

  (* Only a guess, which is checked wherever it is used. *)
  Definition near (i : range) : Z :=
    match F.toF (F.nearbyint Basic.rnd_DN (I.lower i)) with
    | Basic.Float negative m e => if (e <? 2 ^ 20)%Z then Z.shiftl (if negative then Zneg m else Zpos m) e else 0%Z
    | _ => 0%Z
    end.

  (* The library's sine and cosine are tight only within a turn of 0. *)
  Definition turn := multiply_ranges (around_integer 2) around_pi.
  Definition turns_in i := near (add_ranges (divide_ranges i turn) (around (3 # 4))).
  Definition reduced i := subtract_ranges i (multiply_ranges (around_integer (turns_in i)) turn).

  Lemma within_reduced {i x} : within i x -> exists y, within (reduced i) y /\ sin y = sin x /\ cos y = cos x.
  Proof.
    intro. unfold reduced, turn. generalize (turns_in i). intro n.
    exists (x - n * (2 * PI)). split; [auto using within_subtract, within_multiply, within_integer, within_pi |].
    assert (half : sin (n * PI) = 0) by (apply sin_eq_0_1; now exists n).
    replace (n * (2 * PI)) with (2 * (n * PI)) by ring. rewrite sin_minus, cos_minus, sin_2a, cos_2a_sin, half.
    split; ring.
  Qed.

  Definition unary_range f i :=
    match f with
    | Same => i
    | Exp => I.exp precision i
    | Ln => logarithm i
    | Sin => I.meet (I.sin precision i) (I.sin precision (reduced i))
    | Cos => I.meet (I.cos precision i) (I.cos precision (reduced i))
    | Abs => I.abs i
    | Floor => I.nearbyint Basic.rnd_DN i
    | Ceil => I.nearbyint Basic.rnd_UP i
    | _ => anything
    end.

  Lemma within_unary f {i x} : within i x -> within (unary_range f i) (of_unary f x).
  Proof.
    intro H. destruct (within_reduced H) as (y & ? & sines & cosines).
    destruct f; try apply within_anything; cbn [unary_range of_unary]; [easy | ..].
    - now apply (I.exp_correct _ _ (Xreal x)).
    - now apply within_logarithm.
    - apply I.meet_correct; [| rewrite <- sines]; now apply (I.sin_correct _ _ (Xreal _)).
    - apply I.meet_correct; [| rewrite <- cosines]; now apply (I.cos_correct _ _ (Xreal _)).
    - now apply (I.abs_correct _ (Xreal x)).
    - now apply (I.nearbyint_correct Basic.rnd_DN _ (Xreal x)).
    - now apply (I.nearbyint_correct Basic.rnd_UP _ (Xreal x)).
  Qed.

  Definition least i j := I.meet (I.join i j) (I.meet (I.lower_extent i) (I.lower_extent j)).
  Lemma within_least {i j x y} : within i x -> within j y -> within (least i j) (Rmin x y).
  Proof.
    intros. repeat apply I.meet_correct; [| eapply I.lower_extent_correct; eauto using Rmin_l, Rmin_r ..].
    apply I.join_correct. apply Rmin_case; auto.
  Qed.

  Definition greatest i j := I.meet (I.join i j) (I.meet (I.upper_extent i) (I.upper_extent j)).
  Lemma within_greatest {i j x y} : within i x -> within j y -> within (greatest i j) (Rmax x y).
  Proof.
    intros. repeat apply I.meet_correct; [| eapply I.upper_extent_correct; eauto using Rmax_l, Rmax_r ..].
    apply I.join_correct. apply Rmax_case; auto.
  Qed.
End Precision.
