(* The value of a term: exactly while it is a rational of modest size, and otherwise as an interval. *)

From Flocq Require Import Raux.
From Bounds Require Export Substitution Polynomials Intervals.

Inductive estimate := Exactly (c : bigQ) | Inside (i : range).
Definition fits e x := match e with Exactly c => real c = x | Inside i => within i x end.

Definition exactly (n : Z) := Exactly (BigQ.of_Z n).
Lemma fits_exactly n : fits (exactly n) n.
Proof. unfold exactly, fits, real. simpl. rewrite BigZ.spec_of_Z. unfold Q2R. simpl. lra. Qed.

Definition size c :=
  match c with
  | BigQ.Qz n => BigZ.log2 (BigZ.abs n)
  | BigQ.Qq n d => (BigZ.log2 (BigZ.abs n) + BigZ.Pos (BigN.log2 d))%bigZ
  end.

(* Products of consecutive integers, which are all that factorials and binomials need. *)
Fixpoint product_up (factor : Z -> bigQ) k (from : Z) (total : bigQ) :=
  match k with O => total | S k => product_up factor k (from + 1) (BigQ.mul_norm total (factor from)) end.

Lemma real_product_up factor (f : nat -> R) : (forall j, f j * real (factor (Z.of_nat j)) = f (S j)) ->
  forall k j total, real total = f j -> real (product_up factor k (Z.of_nat j) total) = f (k + j)%nat.
Proof.
  intro step. induction k as [| k IH]; intros j total H; [easy |]. cbn [product_up].
  replace (Z.of_nat j + 1)%Z with (Z.of_nat (S j)) by lia. rewrite IH; [f_equal; lia | now rewrite real_mul, H].
Qed.

Definition factorial_of n := product_up (fun j => BigQ.of_Z (j + 1)) (Z.to_nat n) 0 BigQ.one.
Lemma real_factorial (n : Z) : real (factorial_of n) = factorial n.
Proof.
  unfold factorial_of, factorial. rewrite Zfloor_IZR, (real_product_up _ (fun j => INR (fact j))) with (j := O).
  - now rewrite Nat.add_0_r.
  - intro. rewrite (fits_exactly _ : real _ = _), fact_simpl, mult_INR, S_INR, (INR_IZR_INZ j), <- plus_IZR.
    apply Rmult_comm.
  - apply real_1.
Qed.

Definition binomial_of n k :=
  product_up (fun j => BigQ.of_Q (Qred (Z.max 0 n - j # Z.to_pos (j + 1)))) (Z.to_nat k) 0 BigQ.one.
Lemma real_binomial (n k : Z) : real (binomial_of n k) = binomial n k.
Proof.
  unfold binomial_of, binomial.
  rewrite !Zfloor_IZR, (real_product_up _ (fun j => INR (pascal (Z.to_nat n) j))) with (j := O).
  - now rewrite Nat.add_0_r.
  - intro. rewrite real_of, numeral_value, (Qeq_eqR _ _ (Qred_correct _)). unfold Q2R. cbn [Qnum Qden].
    rewrite Z2Pos.id by lia. replace (Z.max 0 n) with (Z.of_nat (Z.to_nat n)) by lia.
    rewrite minus_IZR, plus_IZR, <- !INR_IZR_INZ, <- Rmult_assoc, <- pascal_next. field. pose proof (pos_INR j). lra.
  - rewrite pascal_zero. apply real_1.
Qed.

Lemma real_power c n : real (BigQ.power c (Z.of_N n)) = real c ** Z.of_N n.
Proof.
  unfold real. rewrite power_to_integer, (Qeq_eqR _ _ (BigQ.spec_power _ _)). apply RMicromega.Q2RpowerRZ. right. lia.
Qed.

Lemma real_inverse c : real (BigQ.inv c) = / real c.
Proof.
  unfold real. rewrite (Qeq_eqR _ _ (BigQ.spec_inv _)).
  destruct (Qeq_dec (BigQ.to_Q c) 0) as [zero |]; [| now apply Q2R_inv].
  rewrite zero. change (/ 0)%Q with 0%Q. now rewrite RMicromega.Q2R_0, Rinv_0.
Qed.

Section Effort.
  Variables (bits : positive) (exact_bits : bigZ).

  Definition range_of e :=
    match e with
    | Exactly (BigQ.Qz n) => around_long bits n
    | Exactly (BigQ.Qq n d) =>
      if BigN.eqb d BigN.zero then anything else divide_ranges bits (around_long bits n) (around_long bits (BigZ.Pos d))
    | Inside i => i
    end.

  Lemma within_range {e x} : fits e x -> within (range_of e) x.
  Proof.
    destruct e as [[n | n d] |]; [intros <- .. | easy]; unfold range_of, real, BigQ.to_Q.
    - rewrite <- numeral_value. apply within_long.
    - destruct BigN.eqb eqn:zero; [easy |]. rewrite BigN.spec_eqb in zero. apply Z.eqb_neq in zero.
      unfold Q2R. cbn [Qnum Qden]. rewrite Z2Pos.id by (pose proof (BigN.spec_pos d); rewrite BigN.spec_0 in zero; lia).
      apply within_divide; [| apply (within_long bits (BigZ.Pos d))]. apply within_long.
  Qed.

  Definition integer_in e :=
    match e with
    | Exactly c =>
      if (size c <=? 16384)%bigZ then match BigQ.to_Q (BigQ.red c) with n # 1 => Some n | _ => None end else None
    | Inside i => let n := near i in if is_zero (subtract_ranges bits i (around_integer bits n)) then Some n else None
    end.

  Lemma integer_in_equal {e x n} : fits e x -> integer_in e = Some n -> x = n.
  Proof.
    destruct e; unfold integer_in; cbv zeta; intros fit H; succeeded.
    - rewrite <- fit. unfold real. rewrite <- (Qeq_eqR _ _ (BigQ.spec_red c)), Heqq. unfold Q2R. simpl. lra.
    - apply Rminus_diag_uniq, (has_sign_holds Zero (within_subtract bits fit (within_integer bits _))). easy.
  Qed.

  Definition arithmetic exact rounded a b :=
    match a, b with
    | Exactly c, Exactly d =>
      if (size c + size d <=? exact_bits)%bigZ then Exactly (exact c d) else Inside (rounded (range_of a) (range_of b))
    | _, _ => Inside (rounded (range_of a) (range_of b))
    end.

  Lemma fits_arithmetic (f : R -> R -> R) exact rounded a b x y :
    (forall c d, real (exact c d) = f (real c) (real d)) ->
    (forall i j x y, within i x -> within j y -> within (rounded i j) (f x y)) ->
    fits a x -> fits b y -> fits (arithmetic exact rounded a b) (f x y).
  Proof.
    intros ? ? left right. pose proof (within_range left). pose proof (within_range right).
    destruct a, b; unfold arithmetic; try destruct BigZ.leb; cbn [fits] in *; subst; auto.
  Qed.

  Definition added := arithmetic BigQ.add_norm (add_ranges bits).
  Definition multiplied := arithmetic BigQ.mul_norm (multiply_ranges bits).
  Lemma fits_added {a b x y} : fits a x -> fits b y -> fits (added a b) (x + y).
  Proof. apply fits_arithmetic; auto using real_add, within_add. Qed.
  Lemma fits_multiplied {a b x y} : fits a x -> fits b y -> fits (multiplied a b) (x * y).
  Proof. apply fits_arithmetic; auto using real_mul, within_multiply. Qed.

  Definition shows s e := has_sign s (range_of e).
  Lemma shows_sign s {e x} : fits e x -> shows s e = true -> signed s x.
  Proof. intro fit. apply has_sign_holds, within_range, fit. Qed.

  Definition is_below a b := shows Nonnegative (added b (multiplied (exactly (-1)) a)).
  Lemma is_below_holds {a b x y} : fits a x -> fits b y -> is_below a b = true -> x <= y.
  Proof.
    intros left right H.
    apply (shows_sign Nonnegative (fits_added right (fits_multiplied (fits_exactly (-1)) left))) in H. simpl in H. lra.
  Qed.

  Definition to_integer a n :=
    match a with
    | Exactly c =>
      if (size c * BigZ.of_Z (Z.abs n) <=? exact_bits)%bigZ
      then Exactly (let d := BigQ.power c (Z.of_N (Z.abs_N n)) in if (n <? 0)%Z then BigQ.inv d else d)
      else Inside (whole_power bits (range_of a) n)
    | Inside i => Inside (whole_power bits i n)
    end.

  Lemma fits_to_integer {a x} (n : Z) : fits a x -> fits (to_integer a n) (x ** n).
  Proof.
    intro fit. pose proof (within_whole_power bits n (within_range fit)).
    destruct a; [| easy]. unfold to_integer. destruct BigZ.leb; [| easy]. cbv zeta. cbn [fits] in *. subst x.
    destruct (Z.ltb_spec n 0); rewrite ?real_inverse, real_power, !power_to_integer, <- ?powerRZ_neg'; f_equal; lia.
  Qed.

  Definition raised_to a b :=
    match integer_in b with Some n => to_integer a n | None =>
    match integer_in a with
    | Some 1%Z => a
    | Some 0%Z => if shows Positive b then a else Inside anything
    | _ =>
      match integer_in (multiplied (exactly 2) b) with
      | Some n => if shows Nonnegative a then to_integer (Inside (root bits (range_of a))) n else Inside anything
      | None =>
        if shows Positive a
        then Inside (unary_range bits Exp (multiply_ranges bits (range_of b) (unary_range bits Ln (range_of a))))
        else Inside anything
      end
    end end.

  Lemma fits_raised {a b x y} : fits a x -> fits b y -> fits (raised_to a b) (x ** y).
  Proof.
    intros base exponent. unfold raised_to. destruct (integer_in b) eqn:whole.
    { rewrite (integer_in_equal exponent whole). now apply fits_to_integer. }
    set (otherwise := match integer_in (multiplied _ _) with Some _ => _ | None => _ end).
    assert (fits otherwise (x ** y)).
    { subst otherwise. destruct (integer_in (multiplied _ _)) as [n |] eqn:halves, shows eqn:sign;
        try apply within_anything; apply (shows_sign _ base) in sign.
      - apply (integer_in_equal (fits_multiplied (fits_exactly 2) exponent)) in halves.
        replace y with (n / 2) by lra. rewrite power_to_halves by easy.
        now apply fits_to_integer, within_root, within_range.
      - rewrite power_of_positive by easy.
        apply (within_unary _ Exp), within_multiply, (within_unary _ Ln); now apply within_range. }
    destruct (integer_in a) as [[| [] |] |] eqn:special; auto; pose proof (integer_in_equal base special); subst x.
    - destruct (shows Positive b) eqn:sign; [| apply within_anything]. apply (shows_sign _ exponent) in sign.
      simpl in sign. rewrite zero_to_nonzero by lra. easy.
    - rewrite power_of_positive, ln_1, Rmult_0_r, exp_0 by lra. easy.
  Qed.

  Definition floor_of c := Qround.Qfloor (BigQ.to_Q c).
  Lemma floor_of_equal c : IZR (floor_of c) = floor (real c).
  Proof.
    unfold floor, floor_of, real. destruct (BigQ.to_Q c) as [n d]. f_equal. symmetry. now apply Zfloor_div.
  Qed.

  Definition unary_estimate f a :=
    match f, a with
    | Same, _ => a
    | Abs, Exactly c => if shows Nonnegative a then a else Exactly (BigQ.max c (BigQ.opp c))
    | Floor, Exactly c => exactly (floor_of c)
    | Ceil, Exactly c => exactly (- floor_of (BigQ.opp c))
    | Factorial, _ => match integer_in a with Some n => Exactly (factorial_of n) | None => Inside anything end
    | (Floor | Ceil), Inside i =>
      let e := Inside (unary_range bits f i) in match integer_in e with Some n => exactly n | None => e end
    | _, _ => Inside (unary_range bits f (range_of a))
    end.

  Lemma fits_unary f {a x} : fits a x -> fits (unary_estimate f a) (of_unary f x).
  Proof.
    intro fit. pose proof (within_unary bits f (within_range fit)) as inside.
    destruct f, a; try assumption; unfold unary_estimate; cbv zeta; cbn [of_unary range_of] in *;
      try (destruct integer_in eqn:whole; [| assumption]).
    - destruct shows eqn:sign; [now rewrite Rabs_pos_eq by apply (shows_sign _ fit sign) |].
      cbn [fits] in *. subst x. unfold BigQ.max. rewrite BigQ.spec_compare.
      pose proof (real_opp c).
      destruct (Qcompare_spec (BigQ.to_Q c) (BigQ.to_Q (BigQ.opp c))) as [?%Qeq_eqR | ?%Qlt_Rlt | ?%Qlt_Rlt];
        unfold real, Rabs in *; destruct Rcase_abs; lra.
    - rewrite <- fit, <- floor_of_equal. apply fits_exactly.
    - rewrite (integer_in_equal (e := Inside _) inside whole). apply fits_exactly.
    - replace (ceil x) with (IZR (- floor_of (BigQ.opp c))); [apply fits_exactly |].
      unfold ceil, Zceil. now rewrite !opp_IZR, floor_of_equal, real_opp, fit.
    - rewrite (integer_in_equal (e := Inside _) inside whole). apply fits_exactly.
    - rewrite (integer_in_equal fit whole). apply real_factorial.
    - rewrite (integer_in_equal fit whole). apply real_factorial.
  Qed.

  Definition binary_estimate f a b :=
    match f with
    | Add => added a b
    | Mul => multiplied a b
    | Pow => raised_to a b
    | Min => if is_below a b then a else if is_below b a then b else Inside (least (range_of a) (range_of b))
    | Max => if is_below a b then b else if is_below b a then a else Inside (greatest (range_of a) (range_of b))
    | Binomial =>
      match integer_in a, integer_in b with Some n, Some k => Exactly (binomial_of n k) | _, _ => Inside anything end
    | _ => Inside anything
    end.

  Lemma fits_binary f {a b x y} : fits a x -> fits b y -> fits (binary_estimate f a b) (of_binary f x y).
  Proof.
    intros left right. pose proof (is_below_holds left right). pose proof (is_below_holds right left).
    destruct f; try apply within_anything; cbn [binary_estimate of_binary];
      auto using fits_added, fits_multiplied, fits_raised.
    - destruct (is_below a b); [rewrite Rmin_left; auto |]. destruct (is_below b a); [rewrite Rmin_right; auto |].
      apply within_least; now apply within_range.
    - destruct (is_below a b); [rewrite Rmax_right; auto |]. destruct (is_below b a); [rewrite Rmax_left; auto |].
      apply within_greatest; now apply within_range.
    - destruct (integer_in a) eqn:n, (integer_in b) eqn:k; try apply within_anything.
      rewrite (integer_in_equal left n), (integer_in_equal right k). apply real_binomial.
  Qed.

  Fixpoint summed (f : Z -> estimate) (first : Z) count total :=
    match count with O => total | S fewer => summed f (first + 1) fewer (added total (f first)) end.

  Lemma fits_summed f g : (forall i, fits (f i) (g i)) ->
    forall count first total x, fits total x -> fits (summed f first count total) (x + sum_from g first count).
  Proof.
    intro each. induction count; intros; simpl; [now rewrite Rplus_0_r |]. rewrite <- Rplus_assoc.
    auto using fits_added.
  Qed.

  Definition known := list (term * estimate).
  Definition trusted p (box : known) := Forall (fun '(t, e) => forall s, fits e (eval p s t)) box.

  Fixpoint recalled (box : known) t :=
    match box with [] => None | (u, e) :: rest => if same t u then Some e else recalled rest t end.

  Lemma fits_recalled p box t e s : trusted p box -> recalled box t = Some e -> fits e (eval p s t).
  Proof. induction 1 as [| [] ?]; simpl; intros; [easy |]. equated; auto. Qed.

  Fixpoint estimated box indices t :=
    match recalled box t with Some e => e | None =>
    match t with
    | Num q => Exactly (BigQ.of_Q q)
    | Var _ => Inside anything
    | Index k => exactly (nth k indices 0%Z)
    | Pi => Inside (around_pi bits)
    | Un f a => unary_estimate f (estimated box indices a)
    | Bin f a b => binary_estimate f (estimated box indices a) (estimated box indices b)
    | Sum body low high =>
      match integer_in (estimated box indices low), integer_in (estimated box indices high) with
      | Some m, Some n => summed (fun i => estimated box (i :: indices) body) m (Z.to_nat (n - m + 1)) (exactly 0)
      | _, _ => Inside anything
      end
    end end.

  Lemma fits_estimated p box : trusted p box -> forall t s, fits (estimated box s t) (eval p s t).
  Proof.
    intro. induction t; intro s; cbn [estimated]; (destruct recalled eqn:?; [eapply fits_recalled; eassumption |]);
      cbn [eval]; [apply real_of | apply within_anything | apply fits_exactly | apply within_pi | ..];
      auto using fits_unary, fits_binary.
    destruct (integer_in (estimated box s t2)) eqn:m, (integer_in (estimated box s t3)) eqn:n;
      try apply within_anything.
    rewrite (integer_in_equal (IHt2 s) m), (integer_in_equal (IHt3 s) n). unfold sum.
    rewrite Zfloor_IZR, Zceil_IZR, <- Rplus_0_l. apply fits_summed; [auto | apply fits_exactly].
  Qed.

  Definition boxed (sides : list (term * Q * Q)) : known :=
    map (fun '(t, a, b) => (closed t, Inside (between (around bits a) (around bits b)))) sides.

  Definition encloses sides s t := shows s (estimated (boxed sides) [] t).

  Lemma encloses_sign p sides s t :
    Forall (fun '(u, a, b) => Q2R a <= eval p [] u <= Q2R b) sides -> encloses sides s t = true ->
      signed s (eval p [] t).
  Proof.
    intro inside. apply shows_sign, fits_estimated, Forall_map. revert inside. apply Forall_impl.
    intros [[u a] b] ? ?. rewrite eval_closed. eapply within_between; eauto using within_around.
  Qed.
End Effort.
